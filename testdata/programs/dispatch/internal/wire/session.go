package wire

import (
	"bufio"
	"context"
	"fmt"
	"net"

	"example.com/dispatch/internal/fault"
)

type session struct {
	server *Server
	conn   net.Conn
	outbox chan string
	hungUp chan struct{}
}

func (s *session) readCommands(ctx context.Context, cancel func()) {
	defer cancel()
	lines := bufio.NewScanner(s.conn)
	for lines.Scan() {
		var verb string
		var job int
		if _, err := fmt.Sscan(lines.Text(), &verb, &job); err != nil {
			if fault.On("writer-orphaned") {
				return
			}
			break
		}
		go s.execute(ctx, verb, job)
	}
	close(s.hungUp)
}

func (s *session) execute(ctx context.Context, verb string, job int) {
	defer func() {
		if cause := recover(); cause != nil {
			s.reply(fmt.Sprint(job, " panic: ", cause))
		}
	}()
	handler, known := s.server.Handlers[verb]
	if !known {
		s.reply(fmt.Sprint(job, " unknown verb"))
	} else if err := handler(ctx, job); err != nil {
		s.reply(fmt.Sprint(job, " ", err))
	} else {
		s.reply(fmt.Sprint(job, " ok"))
	}
}

func (s *session) reply(line string) {
	select {
	case s.outbox <- line:
	default: // A client that does not read loses replies.
	}
}

func (s *session) writeReplies() {
	for {
		select {
		case line := <-s.outbox:
			fmt.Fprintln(s.conn, line)
		case <-s.hungUp:
			return
		}
	}
}

func (s *session) closeWhenDone(ctx context.Context) {
	<-ctx.Done()
	s.conn.Close()
}
