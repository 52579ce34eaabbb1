package hang

import (
	"testing"
	"time"
)

// A goroutine that can still wake keeps the process from being all asleep.
func TestTakeTwice(t *testing.T) {
	go time.Sleep(time.Hour)
	store, done := &Store{}, make(chan bool)
	go func() {
		store.Take()
		store.Take()
		close(done)
	}()
	<-done
}
