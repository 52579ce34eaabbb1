package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"example.com/exchange/internal/wire"
	"github.com/gorilla/websocket"
	"google.golang.org/grpc"
)

func listen() net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	return l
}

func startPartners() {
	web, vault, warehouse := listen(), listen(), listen()
	go http.Serve(web, http.HandlerFunc(gateway))
	g := grpc.NewServer()
	g.RegisterService(&grpc.ServiceDesc{ServiceName: "custody.Vault", HandlerType: (*any)(nil), Methods: []grpc.MethodDesc{
		wire.Unary("Balance", func(context.Context, *wire.Query) (*wire.Reply, error) {
			if active("custodian") {
				return nil, errors.New("account under review")
			}
			return &wire.Reply{Value: 1000}, nil
		}),
	}}, struct{}{})
	go g.Serve(vault)
	go func() {
		for {
			c, err := warehouse.Accept()
			if err != nil {
				return
			}
			go answerQueries(c)
		}
	}()
	fmt.Println(web.Addr(), vault.Addr(), warehouse.Addr())
}

func answerQueries(c net.Conn) {
	defer c.Close()
	for in := bufio.NewScanner(c); in.Scan(); {
		if strings.Contains(in.Text(), "FROM trades") {
			time.Sleep(400 * time.Millisecond)
		}
		fmt.Fprintln(c, "1 2 3")
	}
}

func gateway(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	switch route := strings.Split(path, "/")[1]; {
	case route == "venue":
		venue(w, r)
	case route == "bank", route == "render":
		time.Sleep(3 * time.Second)
	case route == "marks", route == "screen":
		time.Sleep(400 * time.Millisecond)
	case path == "/quote/2" && active("quotes"):
		time.Sleep(4 * time.Second)
	case path == "/clearing/A4" && active("settlement"):
		w.WriteHeader(http.StatusConflict)
	case route == "clearing":
		time.Sleep(50 * time.Millisecond)
	case route == "hook" && active("confirmations"):
		w.WriteHeader(http.StatusGone)
	}
}

var skipped atomic.Bool

func venue(w http.ResponseWriter, r *http.Request) {
	c, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer c.Close()
	name := strings.TrimPrefix(r.URL.Path, "/venue/")
	for seq := int64(1); name != "V4" || seq < 5; seq++ {
		if name == "V1" && active("venue") && !skipped.Swap(true) {
			seq += 3
		}
		if c.WriteJSON(wire.Event{Seq: seq, Order: wire.Order{Price: 100}}) != nil {
			return
		}
		if name == "V1" {
			time.Sleep(2 * time.Second)
		} else {
			time.Sleep(9 * time.Second)
		}
	}
}
