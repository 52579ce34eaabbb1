package server

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/pprof"
	"strconv"
	"strings"
)

type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v, err := e(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	json.NewEncoder(w).Encode(v)
}

func number(r *http.Request, key string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(key), 10, 64)
	return n
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.Handle("/feed", s.hub)
	for path, e := range map[string]endpoint{
		"/limit": s.putLimit, "/headroom": s.getHeadroom, "/transfer": s.postTransfer,
		"/instrument": s.putInstrument, "/phase": s.getPhase, "/phase/next": s.postPhase,
		"/settle": s.postSettle, "/invoice": s.getInvoice, "/collateral": s.getCollateral,
		"/audit": s.getAudit, "/export": s.getExport, "/note": s.postNote,
	} {
		mux.Handle(path, e)
	}
	return mux
}

func (s *Server) putLimit(r *http.Request) (any, error) {
	s.risk.SetLimit(r.FormValue("account"), number(r, "limit"))
	return nil, nil
}

func (s *Server) getHeadroom(r *http.Request) (any, error) {
	return s.risk.Headroom(r.Context(), strings.Split(r.FormValue("accounts"), ","))
}

func (s *Server) postTransfer(r *http.Request) (any, error) {
	to := r.FormValue("to")
	if err := s.ledger.Transfer(r.Context(), r.FormValue("from"), to, number(r, "amount")); err != nil {
		return nil, err
	}
	s.partners.Confirm(to)
	return nil, nil
}

func (s *Server) putInstrument(r *http.Request) (any, error) {
	return nil, s.catalog.Amend(r.FormValue("symbol"), number(r, "tick"))
}

func (s *Server) getPhase(r *http.Request) (any, error) {
	return nil, s.catalog.AwaitPhase(r.Context())
}

func (s *Server) postPhase(*http.Request) (any, error) {
	s.catalog.NextPhase()
	return nil, nil
}

func (s *Server) postSettle(r *http.Request) (any, error) {
	return nil, s.settlement.ClosePeriod(context.WithoutCancel(r.Context()))
}

func (s *Server) getInvoice(r *http.Request) (any, error) {
	return s.store.Invoice(r.FormValue("account"))
}

func (s *Server) getCollateral(r *http.Request) (any, error) {
	return s.partners.Collateral(r.Context(), r.FormValue("account"))
}

func (s *Server) getAudit(r *http.Request) (any, error) {
	account, limit := r.FormValue("account"), number(r, "limit")
	var found []int64
	for e := range s.journal.Scan() {
		if account != "" && e.Order.Account != account {
			continue
		}
		if found = append(found, e.Seq); int64(len(found)) == limit {
			break
		}
	}
	return found, nil
}

func (s *Server) getExport(r *http.Request) (any, error) {
	return nil, s.reports.Export(r.Context())
}

func (s *Server) postNote(r *http.Request) (any, error) {
	s.reports.Mail(r.FormValue("account"))
	return nil, nil
}
