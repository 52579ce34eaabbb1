package hang

import "sync"

type Store struct {
	mu    sync.Mutex
	items []string
}

func (s *Store) Take() string {
	s.mu.Lock()
	if len(s.items) == 0 {
		return "" // the fault
	}
	item := s.items[0]
	s.items = s.items[1:]
	s.mu.Unlock()
	return item
}
