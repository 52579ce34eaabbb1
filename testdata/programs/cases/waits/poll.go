package waits

import (
	"context"
	"time"

	"example.com/cases/stage"
)

type mailbox struct {
	messages chan string
	closed   chan struct{}
}

// AbandonedRequest has long polls that do not notice their clients leaving.
func AbandonedRequest() {
	m := &mailbox{make(chan string), make(chan struct{})}
	stage.Sessions(6 * time.Second).Run(m.poll)
}

func (m *mailbox) poll(ctx context.Context) {
	gone := ctx.Done()
	if stage.Broken() {
		gone = m.closed
	}
	select {
	case <-m.messages:
	case <-gone:
	}
}
