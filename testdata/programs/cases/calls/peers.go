// Package calls holds scenarios that wait on something outside the process.
package calls

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"example.com/cases/stage"
)

// Peers answer after whatever delay they are asked for.
var Peers = map[string]stage.Peer{"line": serveLines, "http": serveHTTP}

func serveLines(listener net.Listener) {
	for {
		go answerLines(stage.Must(listener.Accept()))
	}
}

func answerLines(conn net.Conn) {
	defer conn.Close()
	for lines := bufio.NewReader(conn); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		pause(strings.TrimSpace(line))
		fmt.Fprintln(conn)
	}
}

func serveHTTP(listener net.Listener) {
	http.Serve(listener, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		pause(r.URL.Path[1:])
	}))
}

// pause takes anything but a duration as payload, which needs no wait.
func pause(text string) {
	if delay, err := time.ParseDuration(text); err == nil {
		time.Sleep(delay)
	}
}
