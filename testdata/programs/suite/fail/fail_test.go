package fail

import "testing"

func TestFails(t *testing.T) { t.Fatal("2 + 2 = 5") }
