// Parks goroutines in every kind of wait, and serves pprof. A function whose name begins with "leak"
// can never wake, and every other one can. It has to build with Go 1.18.
package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"os/signal"
	"reflect"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

type job struct{ id int }

type queue[T any] struct{ items chan T }

func (q *queue[T]) take() T { return <-q.items }

type store struct {
	name  string
	mu    sync.Mutex
	index sync.RWMutex
}

var (
	jobs   = make(chan *job, 2)
	shared = &store{name: "a secret on the heap"}
	quit   = make(chan struct{})
	kept   []any
)

func send()            { jobs <- &job{} }
func inlined()         { <-quit }
func receive()         { inlined() }
func lock()            { shared.mu.Lock() }
func lockToRead()      { shared.index.RLock() }
func lockToWrite()     { shared.index.Lock() }
func sleep()           { time.Sleep(time.Hour) }
func awaitTimer()      { <-time.After(time.Hour) }
func read(r io.Reader) { r.Read(make([]byte, 1)) }

func selectOn(numbers chan int) {
	select {
	case <-numbers:
	case <-quit:
	}
}

func recurse(depth int) {
	if depth == 0 {
		<-quit
		return
	}
	recurse(depth - 1)
}

func inPanic() {
	defer func() { <-quit }()
	var none *job
	none.id++
}

func onOwnThread() {
	runtime.LockOSThread()
	<-quit
}

func inSystemCall() {
	var ends [2]int
	syscall.Pipe(ends[:])
	syscall.Read(ends[0], make([]byte, 1))
}

// Only a timer has the channel.
func awaitAfterFunc() {
	done := make(chan int)
	time.AfterFunc(time.Hour, func() { close(done) })
	<-done
}

func awaitDeadline() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	<-ctx.Done()
}

// Only a finalizer has the channel.
func awaitFinalizer() {
	done, owner := make(chan int), new(store)
	runtime.SetFinalizer(owner, func(*store) { close(done) })
	go func() {
		sleep()
		runtime.KeepAlive(owner)
	}()
	<-done
}

// Only a pending deferred call has the WaitGroup.
func awaitDeferred() {
	var group sync.WaitGroup
	group.Add(1)
	go func() {
		defer group.Done()
		sleep()
	}()
	group.Wait()
}

// Only a value in another channel's buffer has the channel.
func awaitReply() {
	requests, reply := make(chan chan int, 1), make(chan int)
	requests <- reply
	go func() {
		sleep()
		(<-requests) <- 1
	}()
	<-reply
}

func awaitCond() {
	cond := sync.NewCond(new(sync.Mutex))
	go func() {
		sleep()
		cond.Signal()
	}()
	cond.L.Lock()
	cond.Wait()
}

func leakSend()    { make(chan string) <- "a secret in a channel" }
func leakReceive() { <-make(chan int) }
func leakForever() { select {} }

func leakSelect() {
	select {
	case <-make(chan int):
	case make(chan bool) <- true:
	}
}

func leakWaitGroup() {
	group := &struct {
		sync.WaitGroup
		_ *int
	}{}
	group.Add(1)
	group.Wait()
}

func leakCond() {
	cond := sync.NewCond(&new(store).mu)
	cond.L.Lock()
	cond.Wait()
}

func leakTransfer(from, to *store, both *sync.WaitGroup) {
	from.mu.Lock()
	both.Done()
	both.Wait()
	to.mu.Lock()
}

func deadlock() {
	a, b, both := new(store), new(store), new(sync.WaitGroup)
	both.Add(2)
	go leakTransfer(a, b, both)
	go leakTransfer(b, a, both)
}

// Goroutines that never stand still: they hand a token around, grow their stacks, and end.
func churn() {
	for {
		turn, back := make(chan int), make(chan int)
		go func() { back <- descend(<-turn) }()
		turn <- 200
		<-back
	}
}

func descend(depth int) int {
	if depth == 0 {
		runtime.Gosched()
		// A system call leaves a stale place in the g, and the clock is read on another stack.
		syscall.Write(-1, nil)
		readClock(3)
		return 0
	}
	return 1 + descend(depth-1)
}

//go:noinline
func readClock(depth int) {
	var room [512]byte
	if depth > 0 {
		readClock(depth - 1 + int(room[depth]))
	}
	for start := time.Now(); time.Since(start) < 20*time.Microsecond; {
	}
}

// Sends itself a real-time signal again and again, and so stops counting if one is lost.
func countSignals() {
	var signals int64
	http.HandleFunc("/signals", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, atomic.LoadInt64(&signals))
	})
	received := make(chan os.Signal, 1)
	signal.Notify(received, syscall.Signal(40))
	for {
		syscall.Kill(os.Getpid(), syscall.Signal(40))
		<-received
		atomic.AddInt64(&signals, 1)
	}
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	client, _ := net.Dial("tcp", listener.Addr().String())
	pipe, writer, _ := os.Pipe()
	kept = append(kept, writer)
	shared.mu.Lock()
	shared.index.RLock()
	go lockToWrite()
	for shared.index.TryRLock() {
		shared.index.RUnlock()
		runtime.Gosched()
	}
	numbers := make(chan int)
	for i := 0; i < 5; i++ {
		go send()
		go lock()
		go selectOn(numbers)
	}
	for _, run := range []func(){
		receive, lockToRead, sleep, awaitTimer, inPanic, onOwnThread, inSystemCall, awaitAfterFunc,
		awaitDeadline, awaitFinalizer, awaitDeferred, awaitReply, awaitCond, deadlock,
		leakSend, leakReceive, leakForever, leakSelect, leakWaitGroup, leakCond,
	} {
		go run()
	}
	go read(client)
	go read(pipe)
	go recurse(30)
	go recurse(300)
	strings := &queue[string]{make(chan string)}
	kept = append(kept, strings)
	go strings.take()
	go reflect.Select([]reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(quit)}})
	pprof.Do(context.Background(), pprof.Labels("tenant", "acme \"1\"", "job", "sync"), func(context.Context) {
		go sleep()
	})
	if len(os.Args) > 1 && os.Args[1] == "signals" {
		go countSignals()
	} else if len(os.Args) > 1 {
		for i := 0; i < 50; i++ {
			go churn()
		}
	}
	time.Sleep(100 * time.Millisecond)
	fmt.Println(listener.Addr())
	http.Serve(listener, nil)
}
