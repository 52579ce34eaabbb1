package patients

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Postcodes normalises addresses with the postal service.
type Postcodes struct {
	base   string
	client *http.Client
}

// NewPostcodes returns a client for the service at base.
func NewPostcodes(base string) *Postcodes {
	return &Postcodes{base, &http.Client{Transport: &http.Transport{ResponseHeaderTimeout: 5 * time.Second, IdleConnTimeout: time.Minute}}}
}

// Normalise returns the postal form of an address.
func (p *Postcodes) Normalise(address string) (string, error) {
	resp, err := p.client.Get(p.base + "/postcodes?q=" + url.QueryEscape(address))
	if err != nil {
		return "", err
	}
	if resp.StatusCode != http.StatusOK {
		return "", fmt.Errorf("postcodes: %s", resp.Status)
	}
	defer resp.Body.Close()
	b, err := io.ReadAll(resp.Body)
	return string(b), err
}
