// Crowded serves net/http/pprof on a loopback address, which it prints, and obeys the lines of its
// standard input: a number starts that many goroutines, and "deadlock" makes a lock cycle. It
// answers each line with its number of goroutines, and exits when the input closes.
package main

import (
	"bufio"
	"fmt"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

// subscribe waits ten calls deep, so that 80,000 goroutines pass the 64 MiB of a full dump.
//
//go:noinline
func subscribe(depth int, topic, client string, started *sync.WaitGroup, events chan int) {
	if depth > 0 {
		subscribe(depth-1, topic, client, started, events)
		return
	}
	started.Done()
	<-events
}

type stock struct {
	mu     sync.Mutex
	orders *orders
}

type orders struct {
	mu    sync.Mutex
	stock *stock
}

func (s *stock) reserve(holding *sync.WaitGroup) {
	s.mu.Lock()
	defer s.mu.Unlock()
	meet(holding)
	s.orders.count()
}

func (s *stock) level() {
	s.mu.Lock() // the fault: the other order of the two locks
	defer s.mu.Unlock()
}

func (o *orders) cancel(holding *sync.WaitGroup) {
	o.mu.Lock()
	defer o.mu.Unlock()
	meet(holding)
	o.stock.level()
}

func (o *orders) count() {
	o.mu.Lock()
	defer o.mu.Unlock()
}

func meet(holding *sync.WaitGroup) {
	holding.Done()
	holding.Wait()
}

func deadlock() {
	s := &stock{}
	s.orders = &orders{stock: s}
	var holding sync.WaitGroup
	holding.Add(2)
	go s.reserve(&holding)
	go s.orders.cancel(&holding)
	holding.Wait()
	for i := 0; i < 200; i++ {
		go s.reserve(nil)
	}
	time.Sleep(time.Second)
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	fmt.Println(listener.Addr())
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if lines.Text() == "deadlock" {
			deadlock()
		}
		count, _ := strconv.Atoi(lines.Text())
		var started sync.WaitGroup
		started.Add(count)
		for i := 0; i < count; i++ {
			go subscribe(9, "prices", "browser", &started, make(chan int))
		}
		started.Wait()
		fmt.Println(runtime.NumGoroutine())
	}
}
