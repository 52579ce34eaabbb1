// Package dropcopy gives surveillance systems a gapless copy of the journal.
package dropcopy

import (
	"encoding/json"
	"net"
	"sync"

	"example.com/exchange/internal/wire"
)

type session struct {
	conn  net.Conn
	queue chan wire.Event
	gone  chan struct{}
}

// Server tracks the connected consumers.
type Server struct {
	mu       sync.Mutex
	sessions []*session
}

// Serve accepts consumers until l is closed.
func (s *Server) Serve(l net.Listener) {
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		if tcp, ok := conn.(*net.TCPConn); ok {
			tcp.SetWriteBuffer(4096)
		}
		c := &session{conn, make(chan wire.Event, 16), make(chan struct{})}
		s.mu.Lock()
		s.sessions = append(s.sessions, c)
		s.mu.Unlock()
		go c.transmit()
	}
}

// Publish queues an event for every consumer.
func (s *Server) Publish(e wire.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	live := s.sessions[:0]
	for _, c := range s.sessions {
		select {
		case c.queue <- e:
			live = append(live, c)
		case <-c.gone:
		}
	}
	s.sessions = live
}

func (c *session) transmit() {
	defer close(c.gone)
	defer c.conn.Close()
	enc := json.NewEncoder(c.conn)
	for e := range c.queue {
		if err := enc.Encode(e); err != nil {
			return
		}
	}
}
