// Package cloud is the client of the cloud provider's API.
package cloud

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

// StatusError is an HTTP status other than success.
type StatusError int

func (e StatusError) Error() string { return fmt.Sprintf("cloud: status %d", int(e)) }

// IsStatus reports whether err is the given HTTP status.
func IsStatus(err error, code int) bool { return errors.Is(err, StatusError(code)) }

// Client makes rate-limited, authenticated calls.
type Client struct {
	base    string
	http    *http.Client
	limiter *rate.Limiter
	tokens  *tokenSource
}

// New returns a client of the API at base.
func New(base string) *Client {
	hc := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4, ResponseHeaderTimeout: 20 * time.Second}}
	return &Client{base, hc, rate.NewLimiter(8, 12), &tokenSource{url: base + "/oauth/token", http: hc}}
}

// Call posts to path, retrying throttled and transient failures.
func (c *Client) Call(ctx context.Context, path string) (err error) {
	for attempt := range 4 {
		if err = c.limiter.Wait(ctx); err != nil {
			return err
		}
		switch err = c.send(ctx, path); {
		case IsStatus(err, http.StatusUnauthorized):
			c.tokens.invalidate()
		case IsStatus(err, http.StatusTooManyRequests), IsStatus(err, http.StatusServiceUnavailable):
			if err := pause(ctx, 400*time.Millisecond<<attempt); err != nil {
				return err
			}
		default:
			return err
		}
	}
	return err
}

// Await starts a long-running operation and polls for its result.
func (c *Client) Await(ctx context.Context, path string) error {
	if err := c.Call(ctx, path); err != nil {
		return err
	}
	if err := pause(ctx, 2*time.Second); err != nil {
		return err
	}
	return c.Call(ctx, "/operations"+path)
}

func (c *Client) send(ctx context.Context, path string) error {
	token, err := c.tokens.get()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+path, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	if resp.StatusCode >= 300 {
		return StatusError(resp.StatusCode)
	}
	return err
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
