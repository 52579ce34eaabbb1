// Package partner calls the clearing house, market makers, members and the custodian.
package partner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.com/exchange/internal/wire"
)

// Client reaches partners through the outbound gateway.
type Client struct {
	base, custodian string
	http            *http.Client
}

// New returns a client with a shared connection pool.
func New(base, custodian string) *Client {
	return &Client{base, custodian, &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 8}}}
}

// Post calls one gateway route.
func (c *Client) Post(ctx context.Context, path string) error {
	return wire.Call(ctx, c.http, http.MethodPost, c.base+path)
}

// Poll asks the market makers for a quote and counts those who answer within the window.
func (c *Client) Poll(symbol string) int64 {
	const makers = 3
	answers := make(chan error)
	for i := 0; i < makers; i++ {
		go c.ask(i, symbol, answers)
	}
	window := time.NewTimer(3 * time.Second)
	defer window.Stop()
	var n int64
	for i := 0; i < makers; i++ {
		select {
		case err := <-answers:
			if err == nil {
				n++
			}
		case <-window.C:
			return n
		}
	}
	return n
}

func (c *Client) ask(maker int, symbol string, out chan<- error) {
	err := c.Post(context.Background(), fmt.Sprintf("/quote/%d?symbol=%s", maker, symbol))
	out <- err
}

// Collateral returns what the custodian holds for an account.
func (c *Client) Collateral(ctx context.Context, account string) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	conn, err := wire.Dial(c.custodian)
	if err != nil {
		return 0, err
	}
	var r wire.Reply
	if err := conn.Invoke(ctx, "/custody.Vault/Balance", &wire.Query{Account: account}, &r); err != nil {
		return 0, errors.Join(errors.New("custodian"), err)
	}
	return r.Value, conn.Close()
}

// Confirm sends a member its transfer confirmation, at least once.
func (c *Client) Confirm(account string) {
	if c.Post(context.Background(), "/hook/"+account) != nil {
		go c.deliver(account)
	}
}

func (c *Client) deliver(account string) {
	for delay := time.Second; ; delay = min(2*delay, 50*time.Second) {
		time.Sleep(delay)
		if c.Post(context.Background(), "/hook/"+account) == nil {
			return
		}
	}
}
