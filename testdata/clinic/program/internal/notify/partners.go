package notify

import (
	"context"
	"time"

	"example.com/clinic/internal/platform"
)

// Partners tells referring practices about discharges.
type Partners struct{ Gateway *platform.Gateway }

// Announce delivers an event in the background.
func (p *Partners) Announce(practice string) { go p.deliver("/practices/" + practice) }

func (p *Partners) deliver(path string) {
	for delay := time.Second; ; delay = min(2*delay, 150*time.Second) {
		if _, err := p.Gateway.Call(context.Background(), path); err == nil {
			return
		}
		time.Sleep(delay)
	}
}
