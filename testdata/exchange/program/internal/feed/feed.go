// Package feed publishes events to websocket and gRPC subscribers.
package feed

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"example.com/exchange/internal/wire"
	"github.com/gorilla/websocket"
)

// Hub fans events out by symbol and by account. Slow subscribers miss events.
type Hub struct {
	mu     sync.Mutex
	topics map[string]map[chan wire.Event]bool
}

// New returns a hub without subscribers.
func New() *Hub { return &Hub{topics: map[string]map[chan wire.Event]bool{}} }

// Subscribe returns a topic's events and a function that ends the subscription.
func (h *Hub) Subscribe(topic string) (chan wire.Event, func()) {
	ch := make(chan wire.Event, 32)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.topics[topic] == nil {
		h.topics[topic] = map[chan wire.Event]bool{}
	}
	h.topics[topic][ch] = true
	return ch, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.topics[topic], ch)
	}
}

// Publish offers a trade to its subscribers.
func (h *Hub) Publish(e wire.Event) {
	if e.Kind != "trade" {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range []string{e.Order.Symbol, e.Order.Account} {
		for ch := range h.topics[topic] {
			select {
			case ch <- e:
			default:
			}
		}
	}
}

type subscriber struct {
	conn *websocket.Conn
	out  chan wire.Event
	done chan struct{}
	last atomic.Pointer[wire.Event]
}

// ServeHTTP streams one symbol. With repeat set, the last trade is resent periodically.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	conn, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	out, cancel := h.Subscribe(r.FormValue("symbol"))
	defer cancel()
	s := &subscriber{conn: conn, out: out, done: make(chan struct{})}
	defer close(s.done)
	if r.FormValue("repeat") != "" {
		t := time.NewTicker(5 * time.Second)
		defer t.Stop()
		go s.refresh(t)
	}
	go s.writePump()
	s.readPump()
}

func (s *subscriber) refresh(t *time.Ticker) {
	for range t.C {
		if e := s.last.Load(); e != nil {
			select {
			case s.out <- *e:
			default:
			}
		}
	}
}

func (s *subscriber) readPump() {
	for {
		if _, _, err := s.conn.ReadMessage(); err != nil {
			return
		}
	}
}

func (s *subscriber) writePump() {
	defer s.conn.Close()
	ping := time.NewTicker(150 * time.Second)
	defer ping.Stop()
	for {
		var err error
		select {
		case e := <-s.out:
			s.last.Store(&e)
			s.conn.SetWriteDeadline(time.Now().Add(10 * time.Second))
			err = s.conn.WriteJSON(e)
		case <-ping.C:
			err = s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(10*time.Second))
		case <-s.done:
			return
		}
		if err != nil {
			return
		}
	}
}
