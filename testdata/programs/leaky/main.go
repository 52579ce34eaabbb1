// Leaky serves net/http/pprof on a loopback address and leaks a goroutine every 20 ms.
// It prints the bound address, and exits when its standard input closes.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"time"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: leaky 127.0.0.1:PORT")
	}
	if host, _, err := net.SplitHostPort(os.Args[1]); err != nil || host != "127.0.0.1" {
		log.Fatalf("%q is not 127.0.0.1:PORT", os.Args[1])
	}
	listener, err := net.Listen("tcp", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	go sendRequests()
	io.Copy(io.Discard, os.Stdin)
}

func sendRequests() {
	for range time.Tick(20 * time.Millisecond) {
		go awaitReply(make(chan struct{}))
	}
}

func awaitReply(reply <-chan struct{}) { <-reply }
