package cloud

import (
	"context"
	"log/slog"
	"time"
)

// Lease is an exclusive claim on an instance, renewed until released.
type Lease struct {
	client *Client
	name   string
	stop   chan struct{}
}

// Lease claims the named instance.
func (c *Client) Lease(ctx context.Context, name string) (*Lease, error) {
	if err := c.Call(ctx, "/leases/"+name); err != nil {
		return nil, err
	}
	l := &Lease{c, name, make(chan struct{})}
	go l.keepAlive()
	return l, nil
}

func (l *Lease) keepAlive() {
	tick := time.NewTicker(50 * time.Second)
	defer tick.Stop()
	for {
		select {
		case <-l.stop:
			return
		case <-tick.C:
			if err := l.client.Call(context.Background(), "/leases/"+l.name); err != nil {
				slog.Warn("lease renewal failed", "name", l.name, "err", err)
			}
		}
	}
}

// Release lets the lease expire.
func (l *Lease) Release() { close(l.stop) }
