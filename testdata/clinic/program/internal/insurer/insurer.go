// Package insurer checks cover and submits claims.
package insurer

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"example.com/clinic/internal/platform"
	"golang.org/x/sync/singleflight"
)

// Client talks to the clearing house.
type Client struct {
	Gateway *platform.Gateway
	group   singleflight.Group
	mu      sync.Mutex
	token   string
	expires time.Time
}

// Eligible returns a patient's cover.
func (c *Client) Eligible(ctx context.Context, patient string) (string, error) {
	token, err := c.bearer()
	if err != nil {
		return "", err
	}
	return c.Gateway.Call(ctx, "/eligibility?patient="+patient+"&token="+token)
}

func (c *Client) bearer() (string, error) {
	c.mu.Lock()
	token, valid := c.token, time.Now().Before(c.expires)
	c.mu.Unlock()
	if valid {
		return token, nil
	}
	v, err, _ := c.group.Do("token", c.signIn)
	if err != nil {
		return "", err
	}
	return v.(string), nil
}

func (c *Client) signIn() (any, error) {
	resp, err := http.Get(c.Gateway.Base + "/token")
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	b, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.token, c.expires = string(b), time.Now().Add(3*time.Second)
	return c.token, nil
}
