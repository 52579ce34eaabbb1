// Package metering reports billable use for each region.
package metering

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"
)

type report struct {
	region string
	until  time.Time
}

// Meter sends reports and spools to disk those that billing refuses.
type Meter struct {
	url, dir string
	http     *http.Client
	spool    chan report
	cancel   context.CancelFunc
	wg       sync.WaitGroup
}

// Start begins reporting for regions.
func Start(url, dir string, regions []string) *Meter {
	ctx, cancel := context.WithCancel(context.Background())
	m := &Meter{url: url, dir: dir, http: &http.Client{Timeout: 5 * time.Second}, spool: make(chan report), cancel: cancel}
	m.wg.Go(func() { m.writeSpool(ctx) })
	for _, region := range regions {
		m.wg.Go(func() { m.collect(ctx, region) })
	}
	return m
}

// Close sends the final reports.
func (m *Meter) Close() {
	m.cancel()
	m.wg.Wait()
}

func (m *Meter) collect(ctx context.Context, region string) {
	tick := time.NewTicker(time.Minute)
	defer tick.Stop()
	for {
		select {
		case now := <-tick.C:
			m.flush(report{region, now})
		case <-ctx.Done():
			m.flush(report{region, time.Now()})
			return
		}
	}
}

func (m *Meter) flush(r report) {
	resp, err := m.http.Post(fmt.Sprintf("%s/%s?until=%d", m.url, r.region, r.until.Unix()), "text/plain", nil)
	if err == nil {
		resp.Body.Close()
	}
	if err != nil || resp.StatusCode >= 300 {
		m.spool <- r
	}
}

func (m *Meter) writeSpool(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case r := <-m.spool:
			if err := os.WriteFile(filepath.Join(m.dir, r.region+".usage"), []byte(r.until.String()), 0o600); err != nil {
				slog.Error("report lost", "region", r.region, "err", err)
			}
		}
	}
}
