package locks

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"example.com/cases/stage"
)

type settings struct {
	loaded sync.Once
	server net.Conn
}

// Once loads settings on first use, which in the look-alike comes just before the dump.
func Once() { stage.Bursty.Run((&settings{server: stage.Dial(stage.Spawn("line"))}).get) }

func (s *settings) get(context.Context) {
	if stage.Broken() || stage.Ending() {
		s.loaded.Do(s.load)
	}
}

func (s *settings) load() {
	fmt.Fprintln(s.server, stage.Delay(4*time.Second))
	stage.Must(s.server.Read(make([]byte, 1)))
}
