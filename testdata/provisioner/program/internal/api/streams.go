package api

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/gorilla/websocket"

	"example.com/provisioner/internal/store"
)

func (s *Server) watch(w http.ResponseWriter, r *http.Request) {
	changes, stop := s.Store.Watch(r.PathValue("kind"))
	defer stop()
	rc := http.NewResponseController(w)
	for rc.Flush() == nil {
		select {
		case <-r.Context().Done():
			return
		case o := <-changes:
			rc.SetWriteDeadline(time.Now().Add(10 * time.Second))
			json.NewEncoder(w).Encode(o)
		}
	}
}

// nextChange is a long poll for one change of a kind.
func (s *Server) nextChange(w http.ResponseWriter, r *http.Request) {
	changes, stop := s.Store.Watch(r.PathValue("kind"))
	defer stop()
	select {
	case <-r.Context().Done():
	case o := <-changes:
		json.NewEncoder(w).Encode(o)
	case <-time.After(8 * time.Minute):
		w.WriteHeader(http.StatusNoContent)
	}
}

// connectGuest holds the control connection of a machine's guest daemon.
func (s *Server) connectGuest(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	done := make(chan struct{})
	defer close(done)
	go pingGuest(conn, done)
	extend := func(string) error { return conn.SetReadDeadline(time.Now().Add(4 * time.Minute)) }
	conn.SetPongHandler(extend)
	for extend("") == nil {
		if _, _, err := conn.ReadMessage(); err != nil {
			return
		}
	}
}

func pingGuest(conn *websocket.Conn, done <-chan struct{}) {
	tick := time.NewTicker(90 * time.Second)
	defer tick.Stop()
	for {
		select {
		case <-done:
			return
		case <-tick.C:
			if conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(5*time.Second)) != nil {
				return
			}
		}
	}
}

// exportInventory streams machines as CSV, cut to "bytes" if that is given.
func (s *Server) exportInventory(w http.ResponseWriter, r *http.Request) {
	body := inventoryReader(s.Store.List("machine"))
	if n, err := strconv.ParseInt(r.FormValue("bytes"), 10, 64); err == nil {
		body = io.LimitReader(body, n)
	}
	w.Header().Set("Content-Type", "text/csv")
	io.Copy(w, body)
}

func inventoryReader(machines []store.Object) io.Reader {
	pr, pw := io.Pipe()
	go func() { pw.CloseWithError(writeInventory(pw, machines)) }()
	return pr
}

func writeInventory(w io.Writer, machines []store.Object) error {
	rows := [][]string{{"name", "phase", "image"}}
	for _, m := range machines {
		rows = append(rows, []string{m.Name, m.Phase, m.Image})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
