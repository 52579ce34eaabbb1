// Package wire speaks the multiplexed line protocol: "VERB NUMBER" in, one reply line out.
package wire

import (
	"context"
	"net"
)

// Handler serves one command. Its context ends with the session.
type Handler func(ctx context.Context, job int) error

// Server accepts sessions and routes their commands.
type Server struct {
	Handlers map[string]Handler
}

// Serve runs until the listener fails.
func (s *Server) Serve(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		s.open(conn)
	}
}

func (s *Server) open(conn net.Conn) {
	ctx, cancel := context.WithCancel(context.Background())
	session := &session{server: s, conn: conn, outbox: make(chan string, 64), hungUp: make(chan struct{})}
	go session.readCommands(ctx, cancel)
	go session.writeReplies()
	go session.closeWhenDone(ctx)
}
