// Package platform holds the helpers that the other packages share.
package platform

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"go.uber.org/zap"
)

// Go runs fn in the background and logs a panic instead of crashing.
func Go(name string, fn func()) {
	go func() {
		defer func() {
			if p := recover(); p != nil {
				zap.L().Error("task panicked", zap.String("task", name), zap.Any("panic", p))
			}
		}()
		fn()
	}()
}

// Every runs job at each interval until ctx ends.
func Every(ctx context.Context, interval time.Duration, job func(context.Context) error) {
	t := time.NewTicker(interval)
	defer t.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.C:
			if err := job(ctx); err != nil {
				zap.L().Warn("job failed", zap.Error(err))
			}
		}
	}
}

// Sequence yields increasing numbers until ctx ends.
func Sequence(ctx context.Context) <-chan int {
	ch := make(chan int)
	go func() {
		defer close(ch)
		for n := 1; ; n++ {
			select {
			case ch <- n:
			case <-ctx.Done():
				return
			}
		}
	}()
	return ch
}

// Gateway calls outside providers through the hospital's integration gateway.
type Gateway struct {
	Base   string
	Client *http.Client
}

// Call fetches path and returns the body of a 200 response.
func (g *Gateway) Call(ctx context.Context, path string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, g.Base+path, nil)
	if err != nil {
		return "", err
	}
	resp, err := g.Client.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", path, resp.Status)
	}
	return string(body), err
}
