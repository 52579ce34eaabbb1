// Package webhook tells subscribers of machines' life-cycle events.
package webhook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"example.com/provisioner/internal/config"
	"example.com/provisioner/internal/store"
)

// Dispatcher delivers events at most once.
type Dispatcher struct {
	cfg    *config.Manager
	http   *http.Client
	events chan store.Object
}

// New starts a dispatcher with n senders.
func New(cfg *config.Manager, n int) *Dispatcher {
	transport := &http.Transport{ResponseHeaderTimeout: 10 * time.Second, IdleConnTimeout: 90 * time.Second}
	d := &Dispatcher{cfg, &http.Client{Transport: transport}, make(chan store.Object, 256)}
	for range n {
		go d.sender()
	}
	return d
}

// Notify queues an event, or drops it if the queue is full.
func (d *Dispatcher) Notify(o store.Object) {
	if o.Kind != "machine" || (o.Phase != "Ready" && o.Phase != "Gone") {
		return
	}
	select {
	case d.events <- o:
	default:
		slog.Warn("webhook dropped", "name", o.Name)
	}
}

func (d *Dispatcher) sender() {
	for o := range d.events {
		if err := d.deliver(o); err != nil {
			slog.Warn("webhook failed", "name", o.Name, "err", err)
		}
	}
}

func (d *Dispatcher) deliver(o store.Object) error {
	body, err := json.Marshal(o)
	if err != nil {
		return err
	}
	resp, err := d.http.Post(d.cfg.Current().WebhookURL, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	if resp.StatusCode >= 300 {
		return fmt.Errorf("subscriber answered %s", resp.Status)
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return err
}
