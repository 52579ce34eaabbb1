// Package leaks holds scenarios in which goroutines pile up while work goes on.
package leaks

import (
	"context"
	"time"

	"example.com/cases/stage"
)

type session struct {
	updates chan int
	ended   chan struct{}
}

// Watchers starts a watcher per session, and in the fault never stops it.
func Watchers() { stage.Sessions(6 * time.Second).Run(serveWatched) }

func serveWatched(ctx context.Context) {
	s := &session{make(chan int), make(chan struct{})}
	go s.watch()
	s.last(ctx)
}

// last waits for the client to leave.
func (s *session) last(ctx context.Context) {
	<-ctx.Done()
	if !stage.Broken() {
		close(s.ended)
	}
}

func (s *session) watch() {
	for {
		select {
		case <-s.updates:
		case <-s.ended:
			return
		}
	}
}
