//go:debug default=go1.26

// Command peers plays the exchange's clients and partners for one run.
// It prints the partners' addresses, reads the exchange's, and starts the run's event at the next input line.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand"
	"net"
	"net/http"
	"sync/atomic"
	"syscall"
	"time"

	"example.com/exchange/internal/wire"
	"github.com/gorilla/websocket"
	"google.golang.org/grpc"
)

var (
	run                    = flag.String("run", "steady", "name of the run")
	begun                  atomic.Bool
	trading, admin, copies string
	web                    = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 6}}
	conns                  []*grpc.ClientConn
)

func active(name string) bool { return *run == name && begun.Load() }
func account() string         { return fmt.Sprint("A", rand.Intn(16)) }
func symbol() string          { return fmt.Sprint("M", rand.Intn(12)) }

// every calls fn for ever, with pauses of about the given seconds.
func every(seconds float64, fn func()) {
	if *run == "quiet" {
		seconds *= 30
	}
	go func() {
		for {
			time.Sleep(time.Duration(seconds * (0.5 + rand.Float64()) * float64(time.Second)))
			fn()
		}
	}()
}

func rpc(method string, in any) error {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	return conns[rand.Intn(len(conns))].Invoke(ctx, "/exchange.Trading/"+method, in, new(wire.Reply))
}

func call(path string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	wire.Call(ctx, web, http.MethodPost, "http://"+admin+path)
}

func order() *wire.Order {
	return &wire.Order{Account: account(), Symbol: symbol(), Price: 98 + rand.Int63n(5), Qty: 10 - 20*rand.Int63n(2)}
}

func stream(c *grpc.ClientConn, method string, first any) {
	s, err := c.NewStream(context.Background(), &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}, "/exchange.Trading/"+method)
	if err != nil || s.SendMsg(first) != nil {
		return
	}
	for s.RecvMsg(new(wire.Event)) == nil {
	}
}

func subscribe(query string, stay time.Duration) {
	c, _, err := websocket.DefaultDialer.Dial("ws://"+admin+"/feed?"+query, nil)
	if err != nil {
		return
	}
	defer c.Close()
	c.SetReadDeadline(time.Now().Add(stay))
	for err == nil {
		_, _, err = c.ReadMessage()
	}
}

func surveillance(primary bool) {
	d := net.Dialer{Control: func(_, _ string, c syscall.RawConn) error {
		return c.Control(func(fd uintptr) { syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 4096) })
	}}
	c, err := d.Dial("tcp", copies)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	for buf := make([]byte, 8192); err == nil; _, err = c.Read(buf) {
		if primary && active("surveillance") {
			time.Sleep(time.Hour)
		}
	}
}

func baseline() {
	for i := 0; i < 4+rand.Intn(4); i++ {
		c, err := wire.Dial(trading)
		if err != nil {
			log.Fatal(err)
		}
		conns = append(conns, c)
	}
	for i := 0; i < 16; i++ {
		go stream(conns[i%len(conns)], "Executions", &wire.Query{Account: fmt.Sprint("A", i)})
	}
	for i := 18 + rand.Intn(25); i > 0; i-- {
		go subscribe("symbol="+symbol(), time.Hour)
	}
	for i := 0; i < 5; i++ {
		go wire.Call(context.Background(), web, http.MethodGet, "http://"+admin+"/phase")
	}
	go surveillance(true)
	go surveillance(false)
	for i := 0; i < 10; i++ {
		every(10, func() { rpc("Place", order()) })
	}
	for _, method := range []string{"Instrument", "Position", "Balance", "Quote"} {
		method := method
		every(8, func() { rpc(method, &wire.Query{Account: account(), Symbol: symbol()}) })
	}
	every(15, func() { subscribe("symbol="+symbol(), 20*time.Second) })
	every(25, func() {
		call("/limit?limit=2000000&account=" + account())
		call("/headroom?accounts=A1,A2")
		call("/instrument?tick=1&symbol=" + symbol())
	})
	every(12, func() { call("/transfer?amount=5&from=treasury&to=" + account()) })
	every(40, func() { call("/invoice?account=" + account()) })
	every(22, func() { call("/collateral?account=" + account()) })
	every(40, func() { call("/audit?account=" + account()) })
	for i := 0; i < 3; i++ {
		every(15, func() { call("/export") })
		every(20, func() { call("/note?account=" + account()) })
	}
	switch *run {
	case "busy":
		for i := 0; i < 26; i++ {
			every(2, func() { call("/export") })
		}
		for i := 0; i < 24; i++ {
			every(2, func() { call("/note?account=" + account()) })
		}
		for i := 0; i < 6; i++ {
			every(3, func() { rpc("Place", order()) })
		}
	case "growing":
		every(9, func() { go subscribe("symbol="+symbol(), time.Hour) })
		every(20, func() { go stream(conns[0], "Executions", &wire.Query{Account: account()}) })
		every(60, func() { every(10, func() { rpc("Place", order()) }) })
	}
}

func event() {
	begun.Store(true)
	switch *run {
	case "stops":
		for i := 0; i < 45; i++ {
			rpc("Place", &wire.Order{Account: account(), Symbol: "M3", Price: 90, Qty: -10, Stop: 110})
		}
		go rpc("Place", &wire.Order{Account: "A1", Symbol: "M3", Price: 100, Qty: -10})
		rpc("Place", &wire.Order{Account: "A2", Symbol: "M3", Price: 105, Qty: 10})
	case "limits":
		go call("/headroom?accounts=A3,A4")
		time.Sleep(200 * time.Millisecond)
		call("/limit?limit=500000&account=A3")
	case "transfers":
		go call("/transfer?amount=9&from=A2&to=A7")
		call("/transfer?amount=4&from=A7&to=A2")
	case "surveillance":
		for i := 0; i < 600 && rpc("Place", order()) == nil; i++ {
		}
	case "instruments":
		call("/instrument?tick=5&symbol=M99")
	case "restart":
		stream(conns[0], "Basket", order())
	case "settlement":
		call("/settle")
	case "invoices":
		for i := 0; i < 7; i++ {
			go call("/invoice?account=" + account())
		}
	case "widgets":
		every(4, func() { subscribe("repeat=1&symbol="+symbol(), 20*time.Millisecond) })
	case "audit":
		every(19, func() { call("/audit?limit=3") })
	}
}

func main() {
	flag.Parse()
	startPartners()
	if _, err := fmt.Scanln(&trading, &admin, &copies); err != nil {
		log.Fatal(err)
	}
	baseline()
	var line string
	if _, err := fmt.Scanln(&line); err != nil {
		return
	}
	go event()
	fmt.Scanln(&line)
}
