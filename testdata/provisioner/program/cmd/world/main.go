// Command world plays the provisioner's clients and peers for one run.
//
// It prints its HTTP and audit addresses, then reads the provisioner's API
// address and process id from standard input.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gorilla/websocket"
)

var (
	scenario = flag.String("scenario", "steady", "name of the run")
	onset    = flag.Duration("onset", 125*time.Second, "when the scenario's event happens")
	state    = flag.String("state", ".", "the provisioner's state folder")

	api              string
	pid              int
	ready            = make(chan struct{})
	begun, fired     atomic.Bool
	created, deleted atomic.Int64
	client           = &http.Client{Timeout: 45 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 5}}
)

func during(name string) bool { return *scenario == name && begun.Load() }
func once(name string) bool   { return during(name) && fired.CompareAndSwap(false, true) }
func nap(ms int)              { time.Sleep(time.Duration(ms/2+rand.IntN(ms)) * time.Millisecond) }

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	flag.Parse()
	peers, collector := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	go http.Serve(peers, http.HandlerFunc(serve))
	go collect(collector)
	fmt.Println(peers.Addr(), collector.Addr())
	must(fmt.Scan(&api, &pid))
	close(ready)
	time.AfterFunc(*onset, event)
	load()
	select {}
}

func collect(l net.Listener) {
	conn := must(l.Accept())
	defer conn.Close()
	conn.(*net.TCPConn).SetReadBuffer(32 << 10)
	for buf := make([]byte, 32<<10); !during("audit-collector"); {
		must(conn.Read(buf))
	}
	select {}
}

func serve(w http.ResponseWriter, r *http.Request) {
	<-ready
	body, _ := io.ReadAll(r.Body)
	part := strings.Split(r.URL.Path, "/")[1]
	switch {
	case part == "oauth" && during("token-endpoint"):
		io.WriteString(w, `{"Value":`)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	case part == "oauth":
		io.WriteString(w, `{"Value":"test","Seconds":100}`)
	case part == "policy" && string(body) == "@lts" && once("reload-admission"):
		syscall.Kill(pid, syscall.SIGHUP)
		time.Sleep(time.Second)
	case part == "hooks" && during("webhook-errors"):
		http.Error(w, "subscription expired", http.StatusGone)
	case part == "billing" && during("shutdown-billing") && strings.Contains(r.URL.Path, "eu-"):
		nap(200)
		w.WriteHeader(http.StatusServiceUnavailable)
	case part == "policy", part == "hooks", part == "billing":
	case during("token-endpoint"):
		w.WriteHeader(http.StatusUnauthorized)
	case part == "addresses" && once("quota-lowered"):
		go call("PUT", "/quota/300")
		time.Sleep(time.Second)
	case part == "zones" && once("zone-conflict"):
		w.WriteHeader(http.StatusConflict)
	case part == "volumes" && during("volume-missing") && rand.IntN(2) == 0, part == "volumes" && isMissing(r.URL.Path):
		missing.Store(r.URL.Path, true)
		w.WriteHeader(http.StatusNotFound)
	case part == "capacity" && during("resize-capacity"):
		w.WriteHeader(http.StatusUnprocessableEntity)
	case part == "pricing" && during("slow-pricing") && strings.Contains(r.URL.Path, "ap-"):
		time.Sleep(9 * time.Second)
	case part == "pricing":
	case part == "templates":
		time.Sleep(1500 * time.Millisecond)
	case part == "firewall" && *scenario == "busy":
		nap(1700)
	case part == "firewall":
		nap(500)
	case rand.IntN(40) == 0:
		w.WriteHeader(http.StatusTooManyRequests)
	default:
		nap(100)
	}
}

var missing sync.Map

func isMissing(path string) bool {
	_, ok := missing.Load(path)
	return ok
}

func do(c *http.Client, method, path string) bool {
	resp, err := c.Do(must(http.NewRequest(method, "http://"+api+"/v1"+path, nil)))
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return err == nil
}

func call(method, path string) bool { return do(client, method, path) }

func create()        { call("PUT", fmt.Sprintf("/machines/vm-%d?image=debian-12", created.Add(1))) }
func remove()        { call("DELETE", fmt.Sprintf("/machines/vm-%d", deleted.Add(1))) }
func latest() string { return fmt.Sprintf("/machines/vm-%d", created.Load()) }
func stack()         { call("PUT", fmt.Sprintf("/stacks/net-%d", rand.IntN(1000))) }
func certify(n int)  { call("PUT", fmt.Sprintf("/certificates/site-%d", n)) }

func follow(path string) {
	for {
		do(http.DefaultClient, "GET", path)
		nap(2000)
	}
}

func guest() {
	conn, _, err := websocket.DefaultDialer.Dial("ws://"+api+"/v1/guests", nil)
	for err == nil {
		_, _, err = conn.ReadMessage()
	}
}

func load() {
	pace, guests := 1.0, 14+rand.IntN(16)
	if *scenario == "quiet" {
		pace, guests = 12, 12
	}
	start := time.Now()
	every := func(ms int, fn func()) {
		go func() {
			for {
				scale := pace
				if *scenario == "growing" {
					scale = 2 / (1 + time.Since(start).Minutes()/4)
				}
				nap(int(float64(ms) * scale))
				go fn()
			}
		}()
	}
	for range guests {
		go guest()
	}
	for _, kind := range []string{"machine", "certificate", "project", "project", "network", "network", "network"} {
		go follow("/watch/" + kind)
	}
	for range 2 + rand.IntN(4) {
		go follow("/next/network")
	}
	for range 24 {
		create()
	}
	for n := range 10 {
		certify(n)
	}
	every(5000, func() { go remove(); create() })
	every(7000, func() { call("GET", "/machines") })
	every(7000, func() { call("GET", "/quota") })
	every(15000, func() { certify(rand.IntN(10)) })
	every(20000, func() { call("POST", latest()+"/resize") })
	every(25000, func() { call("POST", latest()+"/snapshot") })
	every(30000, stack)
	every(60000, func() { call("POST", fmt.Sprintf("/hosts/host-%02d/drain", rand.IntN(32))) })
	every(100000, func() { syscall.Kill(pid, syscall.SIGHUP) })
	every(12000, func() { call("GET", "/offers?regions=eu-west,ap-south,ap-east") })
	every(30000, func() { call("GET", "/export") })
	switch *scenario {
	case "busy":
		go bursts()
	case "growing":
		for n := 0; n < 60; n++ {
			time.Sleep(15 * time.Second)
			go guest()
			if n%3 == 0 {
				go follow("/watch/certificate")
			}
		}
	}
}

// bursts builds backlogs that drain before the next burst.
func bursts() {
	for range time.Tick(73 * time.Second) {
		for range 22 {
			go remove()
			create()
		}
		for range 14 + rand.IntN(10) {
			go call("POST", latest()+"/snapshot")
		}
	}
}

// event starts the scenario's incident.
func event() {
	begun.Store(true)
	switch *scenario {
	case "reload-admission":
		call("PUT", "/machines/canary?image=@lts")
	case "quota-lowered", "token-endpoint", "zone-conflict":
		for range 6 {
			create()
		}
	case "deploy-hook":
		os.Remove(filepath.Join(*state, "proxy.up"))
		certify(0)
		certify(1)
	case "stack-burst":
		for range 6 {
			go stack()
		}
	case "audit-collector":
		for n := 0; n < 400 && call("PUT", fmt.Sprintf("/projects/p-%d?notes=%s", n, strings.Repeat("n", 4000))); n++ {
		}
	case "shutdown-billing":
		syscall.Kill(pid, syscall.SIGTERM)
	case "rack-drain":
		call("POST", "/hosts/host-/drain")
	case "export-preview":
		for {
			call("GET", "/export?bytes=64")
			nap(3000)
		}
	}
}
