package quota

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/dispatch/internal/fault"
)

// Window is credit-based flow control for deliveries.
type Window struct {
	changed *sync.Cond
	credits int
}

// NewWindow allows that many unacknowledged deliveries.
func NewWindow(credits int) *Window {
	return &Window{changed: sync.NewCond(new(sync.Mutex)), credits: credits}
}

// Deliver pushes one job to a consumer.
func (w *Window) Deliver(_ context.Context, job int) error {
	w.take()
	time.Sleep(100 * time.Millisecond)
	if rejected := job%3 == 0; rejected && fault.On("credits-lost") {
		return errors.New("rejected")
	}
	w.give()
	return nil
}

func (w *Window) take() {
	w.changed.L.Lock()
	defer w.changed.L.Unlock()
	for w.credits == 0 {
		w.changed.Wait()
	}
	w.credits--
}

func (w *Window) give() {
	w.changed.L.Lock()
	defer w.changed.L.Unlock()
	w.credits++
	w.changed.Signal()
}
