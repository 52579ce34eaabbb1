// Package marketdata follows reference prices on other venues.
package marketdata

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"example.com/exchange/internal/wire"
	"github.com/gorilla/websocket"
)

// Client follows one venue and reconnects when the link drops.
type Client struct {
	URL  string
	Last atomic.Int64
}

type link struct {
	conn  *websocket.Conn
	ticks chan wire.Event
	quit  chan struct{}
	once  sync.Once
	wg    sync.WaitGroup
}

// Run follows the venue until ctx ends.
func (c *Client) Run(ctx context.Context) {
	for {
		if conn, _, err := websocket.DefaultDialer.DialContext(ctx, c.URL, nil); err == nil {
			c.follow(ctx, conn)
		}
		select {
		case <-time.After(7 * time.Second):
		case <-ctx.Done():
			return
		}
	}
}

func (c *Client) follow(ctx context.Context, conn *websocket.Conn) {
	l := &link{conn: conn, ticks: make(chan wire.Event, 8), quit: make(chan struct{})}
	l.wg.Add(2)
	go l.receive()
	go c.consume(l)
	select {
	case <-l.quit:
	case <-ctx.Done():
	}
	l.close()
}

func (l *link) receive() {
	defer l.wg.Done()
	defer close(l.ticks)
	for {
		var e wire.Event
		l.conn.SetReadDeadline(time.Now().Add(time.Minute))
		if l.conn.ReadJSON(&e) != nil {
			return
		}
		select {
		case l.ticks <- e:
		case <-l.quit:
			return
		}
	}
}

func (c *Client) consume(l *link) {
	defer l.wg.Done()
	var seq int64
	for e := range l.ticks {
		if seq++; e.Seq != seq {
			l.resync()
			return
		}
		c.Last.Store(e.Order.Price)
	}
	close(l.quit)
}

// resync drops the link so that the next one starts from a snapshot.
func (l *link) resync() {
	close(l.quit)
	l.close()
}

func (l *link) close() {
	l.once.Do(func() {
		l.conn.Close()
		l.wg.Wait()
	})
}
