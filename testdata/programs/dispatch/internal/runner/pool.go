// Package runner hands jobs to remote executors.
package runner

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"example.com/dispatch/internal/fault"
)

// Pool is a fixed set of workers behind a queue that sheds load.
type Pool struct {
	executor string
	queue    chan int
	workers  sync.WaitGroup
}

// NewPool starts the workers.
func NewPool(executor string, size int) *Pool {
	p := &Pool{executor: executor, queue: make(chan int, 32)}
	p.workers.Add(size)
	for i := 0; i < size; i++ {
		go p.work()
	}
	return p
}

// Wait returns when every worker has.
func (p *Pool) Wait() { p.workers.Wait() }

// Enqueue never blocks.
func (p *Pool) Enqueue(_ context.Context, job int) error {
	select {
	case p.queue <- job:
		return nil
	default:
		return errors.New("queue full")
	}
}

func (p *Pool) work() {
	defer p.workers.Done()
	for job := range p.queue {
		p.execute(job)
	}
}

func (p *Pool) execute(job int) {
	conn, err := net.Dial("tcp", p.executor)
	if err != nil {
		return
	}
	defer conn.Close()
	if !fault.On("executor-no-deadline") {
		conn.SetDeadline(time.Now().Add(3 * time.Second))
	}
	fmt.Fprintln(conn, job)
	bufio.NewReader(conn).ReadString('\n')
}
