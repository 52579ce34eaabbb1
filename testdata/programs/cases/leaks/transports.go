package leaks

import (
	"context"
	"net/http"

	"example.com/cases/stage"
)

// Transports makes an http.Transport per request. The look-alike shares one, whose pool
// was filled at start-up.
func Transports() {
	url := "http://" + stage.Spawn("http") + "/1s"
	shared := &http.Transport{MaxIdleConnsPerHost: 64}
	if !stage.Faulty {
		for range 40 {
			go fetch(shared, url)
		}
	}
	stage.Steady.Run(func(context.Context) {
		if stage.Broken() {
			fetch(new(http.Transport), url)
		} else {
			fetch(shared, url)
		}
	})
}

func fetch(transport *http.Transport, url string) {
	stage.Must((&http.Client{Transport: transport}).Get(url)).Body.Close()
}
