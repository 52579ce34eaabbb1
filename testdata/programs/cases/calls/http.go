package calls

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"example.com/cases/stage"
)

type ratesClient struct{ address string }

// HTTP calls a peer that stops answering, with no timeout.
func HTTP() { stage.Bursty.Run((&ratesClient{stage.Spawn("http")}).fetch) }

func (c *ratesClient) fetch(context.Context) {
	url := fmt.Sprintf("http://%s/%s", c.address, stage.Delay(3*time.Second))
	stage.Must(http.Get(url)).Body.Close()
}
