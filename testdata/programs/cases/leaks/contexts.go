package leaks

import (
	"context"
	"time"

	"example.com/cases/stage"
)

// lifetime is a context of a foreign type, so each child needs a goroutine to watch it.
type lifetime struct {
	context.Context
	stopped chan struct{}
}

func (l *lifetime) Done() <-chan struct{} { return l.stopped }

// Contexts derives a context per session, and in the fault never cancels it.
func Contexts() {
	stage.Sessions(6 * time.Second).Run((&lifetime{context.Background(), make(chan struct{})}).serve)
}

func (l *lifetime) derive() (context.Context, func()) { return context.WithCancel(l) }

func (l *lifetime) serve(request context.Context) {
	_, cancel := l.derive()
	<-request.Done()
	if !stage.Broken() {
		cancel()
	}
}
