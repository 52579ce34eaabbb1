package work

import "fmt"

type task struct {
	fn   func() error
	done chan error
}

// Pool runs functions on a fixed number of goroutines.
type Pool struct{ tasks chan task }

// NewPool starts n goroutines that live as long as the process.
func NewPool(n int) *Pool {
	p := &Pool{tasks: make(chan task, 32)}
	for range n {
		go p.serve()
	}
	return p
}

func (p *Pool) serve() {
	for t := range p.tasks {
		t.done <- t.fn()
	}
}

// Do runs fn on the pool and returns its result.
func (p *Pool) Do(fn func() error) error {
	t := task{fn, make(chan error, 1)}
	p.tasks <- t
	return <-t.done
}

// Sequence yields unique identifiers with the given prefix.
func Sequence(prefix string) <-chan string {
	ch := make(chan string)
	go func() {
		for n := 1; ; n++ {
			ch <- fmt.Sprintf("%s-%06d", prefix, n)
		}
	}()
	return ch
}
