// Dispatchd is a job dispatcher. It prints its protocol and admin addresses, then serves.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"example.com/dispatch/internal/admin"
	"example.com/dispatch/internal/artifact"
	"example.com/dispatch/internal/cluster"
	"example.com/dispatch/internal/ingest"
	"example.com/dispatch/internal/journal"
	"example.com/dispatch/internal/notify"
	"example.com/dispatch/internal/quota"
	"example.com/dispatch/internal/routing"
	"example.com/dispatch/internal/runner"
	"example.com/dispatch/internal/schedule"
	"example.com/dispatch/internal/wire"
)

func main() {
	peer := flag.String("peer", "", "address of the replica and executor")
	lifetime := flag.Duration("for", 15*time.Minute, "when to exit")
	flag.Parse()
	time.AfterFunc(*lifetime, func() { os.Exit(0) })
	collect()

	startBackground(*peer)
	server := &wire.Server{Handlers: handlers(*peer)}
	protocol, operators := listen(), listen()
	go server.Serve(protocol)
	go admin.Serve(operators)
	fmt.Println(protocol.Addr(), operators.Addr())

	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	<-stop
}

// collect stands in for a busy heap: waits get their minutes only from collections.
func collect() {
	runtime.GC()
	time.AfterFunc(23*time.Second, collect)
}

func listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	return listener
}

func startBackground(peer string) {
	deadLetters := runner.NewPool(peer, 40)
	go deadLetters.Wait()
	ingest.Start() // The replay pipeline, which stays idle.
	runs := schedule.Sequence()
	for hours := 1; hours <= 12; hours++ {
		go schedule.Every(time.Duration(hours)*time.Hour, runs)
	}
	stats := new(quota.Stats)
	for i := 0; i < 5; i++ {
		go stats.Sample()
	}
}

func handlers(peer string) map[string]wire.Handler {
	entries, err := journal.Open(peer)
	if err != nil {
		log.Fatal(err)
	}
	roster, leases := cluster.New()
	feed := notify.NewFeed()
	return map[string]wire.Handler{
		"APPEND":    entries.Append,
		"AWAIT":     feed.Await,
		"BATCH":     ingest.Batch,
		"CHARGE":    new(quota.Meter).Charge,
		"CHECK":     new(ingest.Schemas).Check,
		"CLAIM":     cluster.Claim,
		"DELAY":     schedule.Delay,
		"DELIVER":   quota.NewWindow(6).Deliver,
		"HEAD":      entries.Head,
		"LOCATE":    routing.Locate,
		"PING":      roster.Touch,
		"RENEW":     leases.Renew,
		"RESOLVE":   new(routing.Table).Resolve,
		"RUN":       runner.NewPool(peer, 12).Enqueue,
		"SUBMIT":    ingest.Start().Submit,
		"SUBSCRIBE": feed.Subscribe,
		"UPLOAD":    artifact.NewStore(8).Upload,
	}
}
