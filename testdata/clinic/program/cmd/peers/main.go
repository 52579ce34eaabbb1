// Peers plays the clients, instruments and providers of one clinicd.
//
// It prints its own addresses, then reads clinicd's from standard input. A further line
// starts the run's incident. "peers convert" stands in for the PDF converter.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gorilla/websocket"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
)

var (
	scenario string
	begun    atomic.Bool
	addrs    map[string]string
	client   = &http.Client{Timeout: 90 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 6}}
)

func during(name string) bool { return scenario == name && begun.Load() }

func pause(seconds float64) { time.Sleep(time.Duration(seconds * float64(time.Second))) }

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func convert() {
	source, _ := io.ReadAll(os.Stdin)
	if string(source) == "scanned" {
		fmt.Fprint(os.Stderr, strings.Repeat("warning: glyph missing from font\n", 8000))
	}
	pause(4)
	fmt.Println("%PDF-1.7")
}

func provider(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case path == "/token" && during("checkin"):
		<-r.Context().Done()
	case path == "/postcodes" && during("address"):
		w.WriteHeader(http.StatusTooManyRequests)
	case path == "/practices/closed":
		w.WriteHeader(http.StatusGone)
	case path == "/interactions" && during("prescribing") && rand.Intn(3) > 0:
		pause(2.3)
	case path == "/fax":
		pause(3)
	case path == "/sms", path == "/locums", path == "/referrals", strings.HasPrefix(path, "/mpi"):
		pause(1)
	default:
		pause(0.05)
	}
	io.WriteString(w, "ok")
}

func collect(l net.Listener) {
	conn := must(l.Accept())
	defer conn.Close()
	for buf := make([]byte, 4096); !during("compliance"); {
		if _, err := conn.Read(buf); err != nil {
			return
		}
	}
	time.Sleep(24 * time.Hour)
}

func fetch(c *http.Client, route string) {
	method, path, _ := strings.Cut(route, " ")
	path = strings.ReplaceAll(path, "#", fmt.Sprint(100+rand.Intn(400)))
	resp, err := c.Do(must(http.NewRequest(method, "http://"+addrs["api"]+path, nil)))
	if err != nil {
		log.Print(err)
		pause(1)
		return
	}
	io.Copy(io.Discard, resp.Body)
	resp.Body.Close()
}

func call(route string) { fetch(client, route) }

func times(n int, fn func()) {
	for range n {
		go fn()
	}
}

func every(seconds float64, fn func()) {
	for {
		pause(seconds * (0.5 + rand.Float64()))
		go fn()
	}
}

func repeat(seconds float64, route string) { go every(seconds, func() { call(route) }) }

func loop(c *http.Client, n int, route string) {
	times(n, func() {
		for {
			fetch(c, route)
		}
	})
}

func socket(path string) *websocket.Conn {
	conn, _, err := websocket.DefaultDialer.Dial("ws://"+addrs["api"]+path, nil)
	return must(conn, err)
}

func dashboard() {
	for conn := socket("/live/ward"); ; {
		if _, _, err := conn.ReadMessage(); err != nil {
			return
		}
	}
}

func editNote() {
	conn := socket(fmt.Sprint("/live/notes?note=", rand.Int()))
	defer conn.Close()
	conn.WriteMessage(websocket.TextMessage, []byte("draft"))
	pause(4)
	if !during("notes") {
		conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""))
	}
}

func sendResult(conn net.Conn, value string) {
	fmt.Fprintf(conn, "R|%d|glucose|%s\n", 100+rand.Intn(400), value)
	bufio.NewReader(conn).ReadString('\n')
}

func instrument(seconds float64) {
	conn := must(net.Dial("tcp", addrs["feed"]))
	for {
		pause(seconds * (0.5 + rand.Float64()))
		sendResult(conn, fmt.Sprintf("%.1f^mmol/L", 10*rand.Float64()))
	}
}

func watchHealth() {
	conn := must(grpc.Dial(addrs["rpc"], grpc.WithInsecure()))
	stream := must(grpc_health_v1.NewHealthClient(conn).Watch(context.Background(), &grpc_health_v1.HealthCheckRequest{}))
	for {
		if _, err := stream.Recv(); err != nil {
			return
		}
	}
}

func traffic() {
	pace := 1.0
	switch scenario {
	case "quiet":
		pace = 10
	case "busy":
		pace = 0.4
		loop(client, 10, "POST /fax")
		loop(client, 16, "GET /report?template=summary")
		go every(45, func() { times(30, func() { call("POST /reminders?patient=#") }) })
	case "growing":
		go every(15, dashboard)
		go every(30, func() { instrument(40) })
		go every(100, func() { loop(client, 1, "POST /fax") })
		go every(80, func() { loop(http.DefaultClient, 1, "GET /live/board") })
	}
	times(16+rand.Intn(20), dashboard)
	times(12+rand.Intn(12), func() { instrument(35 * pace) })
	times(3, func() { instrument(3600) })
	times(2+rand.Intn(3), watchHealth)
	loop(http.DefaultClient, 4+rand.Intn(6), "GET /live/board")
	loop(http.DefaultClient, 3+rand.Intn(5), "GET /live/pickups")
	if scenario != "quiet" {
		loop(client, 3+rand.Intn(2), "POST /fax")
	}
	go every(9*pace, editNote)
	for route, seconds := range map[string]float64{
		"GET /day?day=#": 4, "POST /appointments?patient=#&day=#": 7, "POST /series?patient=#&day=#": 60,
		"GET /duty?day=#": 4, "POST /duty?day=#&clinician=c#": 70, "GET /patients?name=p#": 110,
		"POST /address?address=#": 7, "GET /timeline": 15, "POST /orders?specimen=blood": 12,
		"GET /results?patient=#": 6, "POST /checkin?patient=#": 6, "POST /discharge?patient=#&practice=#": 10,
		"POST /prescriptions?drug=#": 4, "GET /report?template=summary": 25, "POST /reminders?patient=#": 12,
	} {
		repeat(seconds*pace, route)
	}
}

// overlap sends second while the first requests are waiting on a provider.
func overlap(n int, first, second string) {
	times(n, func() { call(first) })
	pause(0.4)
	go call(second)
}

func incident() {
	begun.Store(true)
	switch scenario {
	case "series":
		times(6, func() { call("POST /series?patient=#&day=#") })
	case "cover":
		overlap(1, "GET /cover?day=3", "POST /duty?day=3&clinician=c1")
	case "compliance":
		times(4, func() {
			for range 40 {
				call("GET /results?patient=#")
			}
		})
	case "merge":
		overlap(1, "POST /rename?patient=7&name=p7", "POST /merge?patient=7&duplicate=8")
	case "orders":
		call("POST /orders?specimen=tissue")
		go call("POST /orders?specimen=blood")
	case "checkin":
		times(3, func() { call("POST /checkin?patient=#") })
	case "reports":
		times(4, func() { call("GET /report?template=scanned") })
	case "feed":
		conn := must(net.Dial("tcp", addrs["feed"]))
		sendResult(conn, "HAEMOLYSED")
		for range 6 {
			sendResult(conn, "5.0^mmol/L")
		}
	case "settings":
		overlap(3, "POST /reminders?patient=#", "POST /settings?senders=8")
	case "timeline":
		repeat(20, "GET /timeline?limit=5")
	case "discharge":
		repeat(8, "POST /discharge?patient=#&practice=closed")
	}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: peers SCENARIO | peers convert")
	}
	if scenario = os.Args[1]; scenario == "convert" {
		convert()
		return
	}
	gateway := must(net.Listen("tcp", "127.0.0.1:0"))
	small := net.ListenConfig{Control: func(_, _ string, c syscall.RawConn) error {
		return c.Control(func(fd uintptr) { syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 4096) })
	}}
	collector := must(small.Listen(context.Background(), "tcp", "127.0.0.1:0"))
	go http.Serve(gateway, http.HandlerFunc(provider))
	go collect(collector)
	json.NewEncoder(os.Stdout).Encode(map[string]string{"gateway": "http://" + gateway.Addr().String(), "collector": collector.Addr().String()})
	in := bufio.NewScanner(os.Stdin)
	in.Scan()
	if err := json.Unmarshal(in.Bytes(), &addrs); err != nil {
		log.Fatal(err)
	}
	traffic()
	for in.Scan() {
		go incident()
	}
}
