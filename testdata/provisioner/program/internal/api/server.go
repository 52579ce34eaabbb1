// Package api serves the HTTP API.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"example.com/provisioner/internal/cloud"
	"example.com/provisioner/internal/compute"
	"example.com/provisioner/internal/config"
	"example.com/provisioner/internal/quota"
	"example.com/provisioner/internal/store"
)

var policyClient = &http.Client{Timeout: 5 * time.Second}

// Server holds the handlers' dependencies.
type Server struct {
	Config   *config.Manager
	Store    *store.Store
	Cloud    *cloud.Client
	Compute  *compute.Controller
	Ledger   *quota.Ledger
	IDs      <-chan string
	Draining atomic.Bool
}

// Handler returns the API's routes.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/machines", s.listMachines)
	mux.HandleFunc("PUT /v1/machines/{name}", s.createMachine)
	mux.HandleFunc("DELETE /v1/machines/{name}", s.deleteMachine)
	mux.HandleFunc("POST /v1/machines/{name}/resize", operation(s.Compute.Resize))
	mux.HandleFunc("POST /v1/machines/{name}/snapshot", operation(s.Compute.Snapshot))
	mux.HandleFunc("PUT /v1/stacks/{name}", operation(s.Compute.ApplyStack))
	mux.HandleFunc("PUT /v1/certificates/{name}", s.orderCertificate)
	mux.HandleFunc("PUT /v1/projects/{name}", s.updateProject)
	mux.HandleFunc("POST /v1/hosts/{prefix}/drain", s.drainHosts)
	mux.HandleFunc("GET /v1/quota", s.getQuota)
	mux.HandleFunc("PUT /v1/quota/{limit}", s.setQuota)
	mux.HandleFunc("GET /v1/offers", s.listOffers)
	mux.HandleFunc("GET /v1/export", s.exportInventory)
	mux.HandleFunc("GET /v1/watch/{kind}", s.watch)
	mux.HandleFunc("GET /v1/next/{kind}", s.nextChange)
	mux.HandleFunc("GET /v1/guests", s.connectGuest)
	return s.guard(mux)
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Request-Id", <-s.IDs)
		if r.Method != http.MethodGet && (s.Draining.Load() || s.Config.Current().ReadOnly) {
			http.Error(w, "read-only", http.StatusServiceUnavailable)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func operation(fn func(context.Context, string) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := fn(r.Context(), r.PathValue("name")); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	}
}

func (s *Server) listMachines(w http.ResponseWriter, _ *http.Request) {
	json.NewEncoder(w).Encode(s.Store.List("machine"))
}

func (s *Server) createMachine(w http.ResponseWriter, r *http.Request) {
	m := store.Object{Kind: "machine", Name: r.PathValue("name"), Phase: "Pending", Image: r.FormValue("image")}
	if err := s.Config.View(func(c *config.Config) error { return s.admit(c, &m) }); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	s.Store.Put(m)
	w.WriteHeader(http.StatusAccepted)
}

func (s *Server) admit(c *config.Config, m *store.Object) error {
	resp, err := policyClient.Post(c.PolicyURL, "text/plain", strings.NewReader(m.Image))
	if err != nil {
		return err
	}
	resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return errors.New("denied by policy")
	}
	if alias, ok := strings.CutPrefix(m.Image, "@"); ok {
		if m.Image, ok = s.Config.ResolveImage(alias); !ok {
			return errors.New("unknown image alias")
		}
	}
	return nil
}

func (s *Server) deleteMachine(w http.ResponseWriter, r *http.Request) {
	m, ok := s.Store.Get("machine", r.PathValue("name"))
	if !ok {
		http.NotFound(w, r)
		return
	}
	m.Phase = "Deleting"
	s.Store.Put(m)
}

func (s *Server) orderCertificate(_ http.ResponseWriter, r *http.Request) {
	s.Store.Put(store.Object{Kind: "certificate", Name: r.PathValue("name"), Phase: "Pending"})
}

func (s *Server) updateProject(_ http.ResponseWriter, r *http.Request) {
	s.Store.Put(store.Object{Kind: "project", Name: r.PathValue("name"), Phase: "Ready", Notes: r.FormValue("notes")})
}

func (s *Server) drainHosts(_ http.ResponseWriter, r *http.Request) {
	s.Compute.Scheduler.Drain(r.PathValue("prefix"))
}

func (s *Server) getQuota(w http.ResponseWriter, _ *http.Request) {
	used, limit := s.Ledger.Usage()
	json.NewEncoder(w).Encode(map[string]int{"used": used, "limit": limit})
}

func (s *Server) setQuota(w http.ResponseWriter, r *http.Request) {
	limit, err := strconv.Atoi(r.PathValue("limit"))
	if err != nil || limit < 0 {
		http.Error(w, "bad limit", http.StatusBadRequest)
		return
	}
	s.Ledger.SetLimit(limit)
}

func (s *Server) listOffers(w http.ResponseWriter, r *http.Request) {
	json.NewEncoder(w).Encode(s.Cloud.Offers(strings.Split(r.FormValue("regions"), ","), 8*time.Second))
}
