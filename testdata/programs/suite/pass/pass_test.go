package pass

import (
	"testing"
	"time"
)

// Its goroutine is still ending when the tests have.
func TestPasses(t *testing.T) {
	go time.Sleep(100 * time.Millisecond)
}
