package crash

import "testing"

func TestCrashes(t *testing.T) {
	var counts map[string]int
	counts["a"]++ // the fault
}
