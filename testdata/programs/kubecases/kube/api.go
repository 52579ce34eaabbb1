// Package kube holds the client-go scenarios.
package kube

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"example.com/cases/stage"
)

// The namespaces of the mock API server, named for how they behave.
const (
	quiet     = "quiet"
	busy      = "busy"
	slow      = "slow"
	forbidden = "forbidden"
)

const configMap = `{"kind":"ConfigMap","apiVersion":"v1","metadata":{"name":"a","resourceVersion":"%d"}}`

// ServeAPI lists and watches one ConfigMap.
func ServeAPI(listener net.Listener) {
	stage.Check(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case in(r, forbidden):
			w.WriteHeader(http.StatusForbidden)
		case r.FormValue("watch") == "true":
			serveWatch(w, r)
		default:
			serveList(w, r)
		}
	})))
}

func in(r *http.Request, namespace string) bool {
	return r.URL.Path == "/api/v1/namespaces/"+namespace+"/configmaps"
}

func serveList(w http.ResponseWriter, r *http.Request) {
	if in(r, slow) {
		time.Sleep(4 * time.Second)
	}
	const list = `{"kind":"ConfigMapList","apiVersion":"v1","metadata":{"resourceVersion":"1"},"items":[` + configMap + `]}`
	fmt.Fprintf(w, list, 1)
}

func serveWatch(w http.ResponseWriter, r *http.Request) {
	for version := 2; r.Context().Err() == nil; version++ {
		w.(http.Flusher).Flush()
		time.Sleep(3 * time.Second)
		if in(r, busy) {
			fmt.Fprintf(w, `{"type":"MODIFIED","object":`+configMap+"}\n", version)
		}
	}
}
