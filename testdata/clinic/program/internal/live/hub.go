// Package live pushes updates to browsers.
package live

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

var upgrader websocket.Upgrader

// Hub fans messages out by topic and drops them for slow subscribers.
type Hub struct{ subscribers sync.Map }

func (h *Hub) subscribe(topic string) (chan string, func()) {
	ch := make(chan string, 8)
	h.subscribers.Store(ch, topic)
	return ch, func() { h.subscribers.Delete(ch) }
}

// Publish offers a message to a topic's subscribers.
func (h *Hub) Publish(topic, message string) {
	for ch, t := range h.subscribers.Range {
		if t != topic {
			continue
		}
		select {
		case ch.(chan string) <- message:
		default:
		}
	}
}

// Socket serves the ward dashboard.
func (h *Hub) Socket(w http.ResponseWriter, r *http.Request) {
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	ch, leave := h.subscribe("results")
	defer leave()
	go writePump(conn, ch, r.Context().Done())
	for {
		if _, _, err := conn.ReadMessage(); err != nil {
			return
		}
	}
}

func writePump(conn *websocket.Conn, ch <-chan string, done <-chan struct{}) {
	defer conn.Close()
	for {
		select {
		case m := <-ch:
			conn.SetWriteDeadline(time.Now().Add(10 * time.Second))
			if conn.WriteMessage(websocket.TextMessage, []byte(m)) != nil {
				return
			}
		case <-done:
			return
		}
	}
}

// Events serves the waiting-room boards as server-sent events.
func (h *Hub) Events(w http.ResponseWriter, r *http.Request) {
	ch, leave := h.subscribe("board")
	defer leave()
	w.Header().Set("Content-Type", "text/event-stream")
	for http.NewResponseController(w).Flush() == nil {
		select {
		case m := <-ch:
			fmt.Fprintf(w, "data: %s\n\n", m)
		case <-r.Context().Done():
			return
		}
	}
}

// Pickups is the couriers' long poll.
func (h *Hub) Pickups(w http.ResponseWriter, r *http.Request) {
	ch, leave := h.subscribe("pickups")
	defer leave()
	select {
	case m := <-ch:
		fmt.Fprintln(w, m)
	case <-time.After(8 * time.Minute):
		w.WriteHeader(http.StatusNoContent)
	case <-r.Context().Done():
	}
}
