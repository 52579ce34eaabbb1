// Loadgen plays dispatchd's producers, consumers and operators.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net"
	"time"
)

type shape struct {
	commandGap time.Duration // Mean, for each verb.
	visitorGap time.Duration
	stay       time.Duration // Mean length of a visit.
}

var shapes = map[string]shape{
	"steady": {3 * time.Second, 4 * time.Second, 40 * time.Second},
	"busy":   {700 * time.Millisecond, 700 * time.Millisecond, 150 * time.Second},
	"ramp":   {2 * time.Second, 4 * time.Second, 24 * time.Hour},
}

var verbs = []string{
	"APPEND", "AWAIT", "BATCH", "CHARGE", "CHECK", "CLAIM", "DELAY", "DELIVER",
	"HEAD", "LOCATE", "PING", "RENEW", "RESOLVE", "RUN", "SUBMIT", "UPLOAD",
}

func main() {
	protocol := flag.String("protocol", "", "dispatchd's protocol address")
	operators := flag.String("admin", "", "dispatchd's admin address")
	name := flag.String("shape", "steady", "steady, busy or ramp")
	lifetime := flag.Duration("for", 15*time.Minute, "when to exit")
	flag.Parse()
	load, known := shapes[*name]
	if !known {
		log.Fatalf("unknown shape %q", *name)
	}
	rand.Seed(time.Now().UnixNano())

	for i := 0; i < 45; i++ {
		fmt.Fprintln(dial(*protocol), "SUBSCRIBE 0")
	}
	for _, path := range []string{"/alerts", "/health"} {
		for i := 0; i < 6; i++ {
			fmt.Fprintf(dial(*operators), "GET %s HTTP/1.1\r\nHost: dispatch\r\n\r\n", path)
		}
	}
	for _, verb := range verbs {
		go produce(dial(*protocol), verb, load.commandGap)
	}
	for end := time.Now().Add(*lifetime); time.Now().Before(end); time.Sleep(around(load.visitorGap)) {
		go visit(dial(*protocol), around(load.stay))
	}
}

func around(mean time.Duration) time.Duration { return time.Duration(rand.Int63n(2 * int64(mean))) }

func dial(address string) net.Conn {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		log.Fatal(err)
	}
	go io.Copy(io.Discard, conn)
	return conn
}

func produce(conn net.Conn, verb string, gap time.Duration) {
	for job := 1; ; job++ {
		time.Sleep(around(gap))
		fmt.Fprintln(conn, verb, job)
	}
}

// visit is a consumer that speaks now and then and often leaves in mid-command.
func visit(conn net.Conn, stay time.Duration) {
	defer conn.Close()
	fmt.Fprintln(conn, "SUBSCRIBE 0")
	for leave := time.Now().Add(stay); time.Now().Before(leave); time.Sleep(around(30 * time.Second)) {
		fmt.Fprintln(conn, "NOOP 0")
	}
	if rand.Intn(3) > 0 {
		fmt.Fprint(conn, "PIN")
	}
}
