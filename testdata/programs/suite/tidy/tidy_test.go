package tidy

import (
	"testing"
	"time"
)

func init() { go time.Sleep(50 * time.Millisecond) }

func TestAllocatesNothing(t *testing.T) {
	done := make(chan bool)
	send := func() { done <- true }
	if count := testing.AllocsPerRun(100, func() { go send(); <-done }); count > 0 {
		t.Errorf("%v allocations", count)
	}
}

func TestLeavesOneThatIsEnding(t *testing.T) {
	time.Sleep(100 * time.Millisecond)
	go time.Sleep(200 * time.Millisecond)
}
