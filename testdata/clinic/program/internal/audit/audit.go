// Package audit keeps a hash-chained trail and ships it to the compliance collector.
package audit

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"sync"
	"time"
)

// Entry is one access to the service.
type Entry struct {
	At                              time.Time
	Action, Remote, Agent, Previous string
}

// Trail orders and ships entries.
type Trail struct {
	mu      sync.Mutex
	head    [32]byte
	entries chan Entry
	frames  chan []byte
}

// Start begins shipping to addr.
func Start(ctx context.Context, addr string) *Trail {
	t := &Trail{entries: make(chan Entry, 16), frames: make(chan []byte, 2)}
	go t.encode()
	go t.ship(ctx, addr)
	return t
}

// Record appends an entry to the chain.
func (t *Trail) Record(e Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e.Previous = fmt.Sprintf("%x", t.head)
	t.head = sha256.Sum256([]byte(e.Previous + e.Action))
	t.entries <- e
}

func (t *Trail) encode() {
	for e := range t.entries {
		b, _ := json.Marshal(e)
		t.frames <- append(b, '\n')
	}
}

func (t *Trail) ship(ctx context.Context, addr string) {
	for ctx.Err() == nil {
		conn, err := net.DialTimeout("tcp", addr, 5*time.Second)
		if err != nil {
			time.Sleep(time.Second)
			continue
		}
		// A small buffer bounds what a crash can lose.
		conn.(*net.TCPConn).SetWriteBuffer(4096)
		t.forward(conn)
		conn.Close()
	}
}

func (t *Trail) forward(conn net.Conn) {
	for frame := range t.frames {
		if _, err := conn.Write(frame); err != nil {
			return
		}
	}
}
