package cloud

import (
	"encoding/json"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

type token struct {
	Value   string
	Seconds int
	expires time.Time
}

type tokenSource struct {
	url    string
	http   *http.Client
	cached atomic.Pointer[token]
	group  singleflight.Group
}

func (s *tokenSource) invalidate() { s.cached.Store(nil) }

func (s *tokenSource) get() (string, error) {
	if t := s.cached.Load(); t != nil && time.Now().Before(t.expires) {
		return t.Value, nil
	}
	v, err, _ := s.group.Do("token", func() (any, error) { return s.exchange() })
	return v.(string), err
}

func (s *tokenSource) exchange() (string, error) {
	resp, err := s.http.Post(s.url, "application/json", nil)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	t := new(token)
	if err := json.NewDecoder(resp.Body).Decode(t); err != nil {
		return "", err
	}
	t.expires = time.Now().Add(time.Duration(t.Seconds) * time.Second)
	s.cached.Store(t)
	return t.Value, nil
}
