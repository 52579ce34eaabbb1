package cloud

import (
	"context"
	"time"
)

// Offers returns the regions that quote a price within the time allowed.
func (c *Client) Offers(regions []string, within time.Duration) (out []string) {
	type quote struct {
		region string
		err    error
	}
	quotes := make(chan quote)
	for _, region := range regions {
		go func() {
			err := c.Call(context.Background(), "/pricing/"+region)
			quotes <- quote{region, err}
		}()
	}
	deadline := time.After(within)
	for range regions {
		select {
		case q := <-quotes:
			if q.err == nil {
				out = append(out, q.region)
			}
		case <-deadline:
			return out
		}
	}
	return out
}
