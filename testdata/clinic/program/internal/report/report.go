// Package report renders and faxes patient reports.
package report

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"

	"example.com/clinic/internal/platform"
)

type job struct {
	source string
	pdf    []byte
	done   chan error
}

// Renderer runs an external converter on a fixed number of workers.
type Renderer struct {
	converter string
	jobs      chan *job
}

// NewRenderer starts the workers.
func NewRenderer(converter string) *Renderer {
	r := &Renderer{converter, make(chan *job, 4)}
	for range 3 {
		go r.work()
	}
	return r
}

// Render converts source to PDF.
func (r *Renderer) Render(ctx context.Context, source string) ([]byte, error) {
	j := &job{source: source, done: make(chan error, 1)}
	select {
	case r.jobs <- j:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	err := <-j.done
	return j.pdf, err
}

func (r *Renderer) work() {
	for j := range r.jobs {
		j.done <- r.convert(j)
	}
}

func (r *Renderer) convert(j *job) error {
	cmd := exec.Command(r.converter, "convert")
	cmd.Stdin = strings.NewReader(j.source)
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	j.pdf, _ = io.ReadAll(stdout)
	messages, _ := io.ReadAll(stderr)
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("converter: %w: %s", err, messages)
	}
	return nil
}

// Fax is the clinic's single outgoing line.
type Fax struct {
	Gateway *platform.Gateway
	line    sync.Mutex
}

// Send transmits one document.
func (f *Fax) Send(ctx context.Context) (string, error) {
	f.line.Lock()
	defer f.line.Unlock()
	return f.Gateway.Call(ctx, "/fax")
}
