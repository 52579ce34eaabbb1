// Package api is the clinic's HTTP interface.
package api

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"example.com/clinic/internal/audit"
	"example.com/clinic/internal/formulary"
	"example.com/clinic/internal/insurer"
	"example.com/clinic/internal/lab"
	"example.com/clinic/internal/live"
	"example.com/clinic/internal/notify"
	"example.com/clinic/internal/patients"
	"example.com/clinic/internal/platform"
	"example.com/clinic/internal/report"
	"example.com/clinic/internal/roster"
	"example.com/clinic/internal/store"
	"go.uber.org/zap"
)

// Server holds the handlers' dependencies.
type Server struct {
	DB         *store.Store
	Gateway    *platform.Gateway
	Trail      *audit.Trail
	Roster     *roster.Roster
	Patients   *patients.Registry
	Postcodes  *patients.Postcodes
	Accessions *lab.Accessions
	Rack       *lab.Rack
	Insurer    *insurer.Client
	Claims     *insurer.Claims
	Renderer   *report.Renderer
	Fax        *report.Fax
	Reminders  *notify.Reminders
	Partners   *notify.Partners
	Formulary  *formulary.Checker
	Hub        *live.Hub
	Notes      *live.Notes
	RequestIDs <-chan int
}

type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v, err := e(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	json.NewEncoder(w).Encode(v)
}

// Handler returns the routes inside their middleware.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, e := range map[string]endpoint{
		"GET /day":            s.day,
		"POST /appointments":  s.book,
		"POST /series":        s.bookSeries,
		"GET /duty":           s.duty,
		"POST /duty":          s.assign,
		"GET /cover":          s.cover,
		"GET /patients":       s.findPatient,
		"POST /rename":        s.rename,
		"POST /merge":         s.merge,
		"POST /address":       s.address,
		"GET /timeline":       s.timeline,
		"POST /orders":        s.order,
		"GET /results":        s.results,
		"POST /checkin":       s.checkIn,
		"POST /discharge":     s.discharge,
		"POST /prescriptions": s.prescribe,
		"GET /report":         s.report,
		"POST /fax":           s.fax,
		"POST /reminders":     s.remind,
		"POST /settings":      s.settings,
	} {
		mux.Handle(pattern, s.audited(e))
	}
	mux.HandleFunc("GET /live/ward", s.Hub.Socket)
	mux.HandleFunc("GET /live/board", s.Hub.Events)
	mux.HandleFunc("GET /live/pickups", s.Hub.Pickups)
	mux.HandleFunc("GET /live/notes", s.Notes.Edit)
	return s.logged(mux)
}

func (s *Server) logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		w.Header().Set("X-Request-Id", strconv.Itoa(<-s.RequestIDs))
		next.ServeHTTP(w, r)
		zap.L().Debug("request", zap.String("path", r.URL.Path), zap.Duration("took", time.Since(start)))
	})
}

func (s *Server) audited(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.Trail.Record(audit.Entry{At: time.Now(), Action: r.Method + " " + r.RequestURI, Remote: r.RemoteAddr, Agent: r.UserAgent()})
		next.ServeHTTP(w, r)
	})
}

func number(r *http.Request, key string) int { n, _ := strconv.Atoi(r.FormValue(key)); return n }

func (s *Server) day(r *http.Request) (any, error) {
	return s.DB.Booked(r.Context(), number(r, "day"))
}

func (s *Server) book(r *http.Request) (any, error) {
	return "booked", s.DB.Book(r.Context(), number(r, "patient"), number(r, "day"))
}

func (s *Server) bookSeries(r *http.Request) (any, error) {
	// A referral is spent once approved, so the booking must outlive the request.
	ctx := context.WithoutCancel(r.Context())
	return "booked", s.DB.BookSeries(ctx, number(r, "patient"), number(r, "day"), 6, func() error {
		_, err := s.Gateway.Call(ctx, "/referrals")
		return err
	})
}

func (s *Server) duty(r *http.Request) (any, error) {
	return s.Roster.OnDuty(number(r, "day")), nil
}

func (s *Server) assign(r *http.Request) (any, error) {
	s.Roster.Assign(number(r, "day"), r.FormValue("clinician"))
	return "assigned", nil
}

func (s *Server) cover(r *http.Request) (any, error) {
	return s.Roster.Cover(r.Context(), number(r, "day"))
}

func (s *Server) findPatient(r *http.Request) (any, error) {
	return s.Patients.Find(r.FormValue("name")), nil
}

func (s *Server) rename(r *http.Request) (any, error) {
	return "renamed", s.Patients.Rename(r.Context(), number(r, "patient"), r.FormValue("name"))
}

func (s *Server) merge(r *http.Request) (any, error) {
	return "merged", s.Patients.Merge(r.Context(), number(r, "patient"), number(r, "duplicate"))
}

func (s *Server) address(r *http.Request) (any, error) {
	return s.Postcodes.Normalise(r.FormValue("address"))
}

func (s *Server) timeline(r *http.Request) (any, error) {
	return patients.Timeline(time.Now(), nil, number(r, "limit")), nil
}

func (s *Server) order(r *http.Request) (any, error) {
	id, err := s.Accessions.Next(r.FormValue("specimen"))
	if err != nil {
		return nil, err
	}
	return []string{id, s.Rack.Place()}, nil
}

func (s *Server) results(r *http.Request) (any, error) {
	return s.DB.Results(r.Context(), number(r, "patient"))
}

func (s *Server) checkIn(r *http.Request) (any, error) {
	return s.Insurer.Eligible(r.Context(), r.FormValue("patient"))
}

func (s *Server) discharge(r *http.Request) (any, error) {
	s.Claims.Add(r.FormValue("patient"))
	s.Partners.Announce(r.FormValue("practice"))
	return "discharged", nil
}

func (s *Server) prescribe(r *http.Request) (any, error) {
	return s.Formulary.Interactions(r.FormValue("drug")), nil
}

func (s *Server) report(r *http.Request) (any, error) {
	return s.Renderer.Render(r.Context(), r.FormValue("template"))
}

func (s *Server) fax(r *http.Request) (any, error) {
	return s.Fax.Send(r.Context())
}

func (s *Server) remind(r *http.Request) (any, error) {
	return s.Reminders.Queue(r.FormValue("patient")), nil
}

func (s *Server) settings(r *http.Request) (any, error) {
	s.Reminders.Configure(max(1, number(r, "senders")))
	return "applied", nil
}
