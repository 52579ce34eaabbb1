// Package store keeps the desired state and publishes its changes in order.
package store

import (
	"context"
	"sync"
)

// Object is a machine, DNS record, certificate or project.
type Object struct {
	Kind, Name, Phase string
	Image, Notes      string
	Rev               int64
}

// Store is an in-memory object store.
type Store struct {
	mu      sync.RWMutex
	rev     int64
	objects map[string]Object
	changes chan Object
	hooks   []func(Object)

	watchMu  sync.Mutex
	watchers map[chan Object]string
}

// New returns an empty store.
func New() *Store {
	return &Store{objects: map[string]Object{}, changes: make(chan Object, 32), watchers: map[chan Object]string{}}
}

// OnChange registers fn for every change. Call it before Run.
func (s *Store) OnChange(fn func(Object)) { s.hooks = append(s.hooks, fn) }

// Put writes o. The phase "Gone" removes it.
func (s *Store) Put(o Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.commit(o)
}

// Advance moves an object to the next phase if it is still in phase from.
func (s *Store) Advance(kind, name, from, to string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, ok := s.objects[kind+"/"+name]
	if !ok || o.Phase != from {
		return false
	}
	o.Phase = to
	s.commit(o)
	return true
}

func (s *Store) commit(o Object) {
	s.rev++
	o.Rev = s.rev
	if o.Phase == "Gone" {
		delete(s.objects, o.Kind+"/"+o.Name)
	} else {
		s.objects[o.Kind+"/"+o.Name] = o
	}
	s.changes <- o
}

// Get returns one object.
func (s *Store) Get(kind, name string) (Object, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	o, ok := s.objects[kind+"/"+name]
	return o, ok
}

// List returns the objects of a kind.
func (s *Store) List(kind string) (out []Object) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, o := range s.objects {
		if o.Kind == kind {
			out = append(out, o)
		}
	}
	return out
}

// Watch subscribes to a kind. A watcher that falls behind misses changes.
func (s *Store) Watch(kind string) (<-chan Object, func()) {
	ch := make(chan Object, 16)
	s.watchMu.Lock()
	defer s.watchMu.Unlock()
	s.watchers[ch] = kind
	return ch, func() {
		s.watchMu.Lock()
		defer s.watchMu.Unlock()
		delete(s.watchers, ch)
	}
}

// Run delivers changes to hooks and watchers.
func (s *Store) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case o := <-s.changes:
			for _, hook := range s.hooks {
				hook(o)
			}
			s.broadcast(o)
		}
	}
}

func (s *Store) broadcast(o Object) {
	s.watchMu.Lock()
	defer s.watchMu.Unlock()
	for ch, kind := range s.watchers {
		if kind == o.Kind {
			select {
			case ch <- o:
			default:
			}
		}
	}
}
