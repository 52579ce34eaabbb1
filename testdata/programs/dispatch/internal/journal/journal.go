// Package journal replicates accepted jobs, in order.
package journal

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"example.com/dispatch/internal/fault"
)

// Journal appends entries to a replica.
type Journal struct {
	mu      sync.Mutex
	next    int
	replica *replica
}

type replica struct {
	conn net.Conn
	acks *bufio.Reader
}

// Open connects to the replica.
func Open(address string) (*Journal, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	return &Journal{replica: &replica{conn, bufio.NewReader(conn)}}, nil
}

// Append returns once the replica has the entry.
func (j *Journal) Append(context.Context, int) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.next++
	return j.replica.ship(j.next)
}

// Head reads the newest sequence number.
func (j *Journal) Head(_ context.Context, entry int) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if entry > j.next {
		return fmt.Errorf("head is %d", j.next)
	}
	return nil
}

func (r *replica) ship(entry int) error {
	deadline := time.Now().Add(2 * time.Second)
	if fault.On("replica-ack-lost") {
		deadline = time.Time{}
	}
	r.conn.SetDeadline(deadline)
	fmt.Fprintln(r.conn, entry)
	_, err := r.acks.ReadString('\n')
	return err
}
