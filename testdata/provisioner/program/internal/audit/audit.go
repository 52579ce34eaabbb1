// Package audit ships every change to the compliance collector.
package audit

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"time"

	"example.com/provisioner/internal/store"
)

// Trail is a buffered, ordered stream of audit entries.
type Trail struct{ entries chan store.Object }

// New returns an empty trail.
func New() *Trail { return &Trail{make(chan store.Object, 64)} }

// Record appends an entry.
func (t *Trail) Record(o store.Object) { t.entries <- o }

// Run ships entries to addr, reconnecting after errors.
func (t *Trail) Run(ctx context.Context, addr string) {
	for ctx.Err() == nil {
		if err := t.ship(ctx, addr); err != nil {
			slog.Warn("audit connection lost", "err", err)
			time.Sleep(time.Second)
		}
	}
}

func (t *Trail) ship(ctx context.Context, addr string) error {
	conn, err := net.DialTimeout("tcp", addr, 5*time.Second)
	if err != nil {
		return err
	}
	defer conn.Close()
	// A small buffer bounds what a crash can lose.
	if err := conn.(*net.TCPConn).SetWriteBuffer(32 << 10); err != nil {
		return err
	}
	enc := json.NewEncoder(conn)
	for {
		select {
		case <-ctx.Done():
			return nil
		case o := <-t.entries:
			if err := enc.Encode(o); err != nil {
				return err
			}
		}
	}
}
