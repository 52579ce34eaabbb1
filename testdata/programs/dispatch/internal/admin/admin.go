// Package admin serves the operators' HTTP API.
package admin

import (
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
)

// Serve runs until the listener fails.
func Serve(listener net.Listener) error {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/health", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("/alerts", tailAlerts)
	return http.Serve(listener, mux)
}

// tailAlerts streams alerts, of which there are none.
func tailAlerts(w http.ResponseWriter, r *http.Request) {
	w.(http.Flusher).Flush()
	<-r.Context().Done()
}
