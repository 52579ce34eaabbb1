package stage

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
)

// Job is the body of a request handler.
type Job func(ctx context.Context)

func (job Job) ServeHTTP(_ http.ResponseWriter, r *http.Request) { job(r.Context()) }

// Load describes HTTP clients, each of which sends one request.
type Load struct {
	Gap   time.Duration // Between arrivals.
	Stay  time.Duration // Mean time until a client hangs up; for ever if zero.
	Burst int           // Extra arrivals just before the dump.
}

var (
	// Steady clients wait for their answers.
	Steady = Load{Gap: 6 * time.Second}
	// Bursty clients also crowd in at the end, which gives a healthy dump a queue.
	Bursty = Load{Gap: 6 * time.Second, Burst: 25}
)

// Sessions are clients that mostly outlast a healthy run, but soon leave a faulty one.
func Sessions(gap time.Duration) Load {
	if Faulty {
		return Load{Gap: gap, Stay: 10 * time.Second}
	}
	return Load{Gap: gap, Stay: 10 * time.Minute}
}

// Run serves the jobs. At each arrival, every job gets a request.
func (l Load) Run(jobs ...Job) {
	handlers := make([]http.Handler, len(jobs))
	for i, job := range jobs {
		handlers[i] = job
	}
	l.Serve(handlers...)
}

// Serve is Run for full handlers.
func (l Load) Serve(handlers ...http.Handler) {
	mux := http.NewServeMux()
	for i, handler := range handlers {
		mux.Handle(fmt.Sprint("/", i), handler)
	}
	listener := listen()
	go http.Serve(listener, mux)

	arrive := func() {
		for i := range handlers {
			l.request(listener.Addr().String(), i)
		}
	}
	Every(l.Gap, arrive)
	AtEnd(func() {
		for range l.Burst {
			arrive()
		}
	})
}

func (l Load) request(address string, path int) {
	conn := Dial(address)
	fmt.Fprintf(conn, "GET /%d HTTP/1.1\r\nHost: cases\r\nConnection: close\r\n\r\n", path)
	stay := Never
	if l.Stay > 0 {
		stay = rand.N(2 * l.Stay)
	}
	time.AfterFunc(stay, func() { conn.Close() })
}

// Dial connects to one of this run's own listeners.
func Dial(address string) *net.TCPConn { return Must(net.Dial("tcp", address)).(*net.TCPConn) }

func listen() net.Listener { return Must(net.Listen("tcp", "127.0.0.1:0")) }
