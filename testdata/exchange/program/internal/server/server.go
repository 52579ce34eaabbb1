// Package server assembles the exchange.
package server

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"

	"example.com/exchange/internal/dropcopy"
	"example.com/exchange/internal/feed"
	"example.com/exchange/internal/journal"
	"example.com/exchange/internal/ledger"
	"example.com/exchange/internal/marketdata"
	"example.com/exchange/internal/matching"
	"example.com/exchange/internal/partner"
	"example.com/exchange/internal/refdata"
	"example.com/exchange/internal/reports"
	"example.com/exchange/internal/risk"
	"example.com/exchange/internal/settlement"
	"example.com/exchange/internal/store"
	"go.uber.org/zap"
	"google.golang.org/grpc"
)

// Config names the exchange's peers and listeners.
type Config struct {
	Gateway, Custodian, Warehouse string
	Journal                       io.Writer
	Trading, Admin, DropCopy      net.Listener
}

// Server is a running exchange.
type Server struct {
	log        *zap.Logger
	markets    map[string]*matching.Market
	ids        <-chan int64
	hub        *feed.Hub
	journal    *journal.Journal
	risk       *risk.Engine
	ledger     *ledger.Ledger
	catalog    *refdata.Catalog
	store      *store.Store
	partners   *partner.Client
	reports    *reports.Service
	settlement *settlement.Service
	grpc       *grpc.Server
	admin      *http.Server
	copies     net.Listener
	draining   chan struct{}
	cancel     context.CancelFunc
	workers    sync.WaitGroup
}

func names(prefix string, n int) (out []string) {
	for i := 0; i < n; i++ {
		out = append(out, fmt.Sprint(prefix, i))
	}
	return out
}

// Start opens the exchange for trading.
func Start(cfg Config, log *zap.Logger) (*Server, error) {
	db, err := store.Open(cfg.Warehouse)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	p, hub, copies := partner.New("http://"+cfg.Gateway, cfg.Custodian), feed.New(), new(dropcopy.Server)
	symbols := names("M", 12)
	s := &Server{
		log: log, markets: map[string]*matching.Market{}, ids: journal.IDs(ctx), hub: hub,
		journal: journal.New(cfg.Journal, hub.Publish, copies.Publish),
		risk:    risk.New(p), ledger: &ledger.Ledger{Partners: p}, catalog: refdata.New(symbols),
		store: db, partners: p, reports: reports.New(p),
		settlement: &settlement.Service{Partners: p, Log: log, Accounts: names("A", 16)},
		grpc:       grpc.NewServer(), copies: cfg.DropCopy, draining: make(chan struct{}), cancel: cancel,
	}
	s.spawn(ctx, s.journal.Run)
	s.spawn(ctx, s.settlement.Run)
	for _, symbol := range symbols {
		s.markets[symbol] = matching.New(s.journal)
		s.spawn(ctx, s.markets[symbol].Run)
	}
	for _, venue := range names("V", 5) {
		s.spawn(ctx, (&marketdata.Client{URL: "ws://" + cfg.Gateway + "/venue/" + venue}).Run)
	}
	for _, currency := range []string{"USD", "EUR", "GBP", "JPY", "CHF"} {
		currency := currency
		s.spawn(ctx, func(ctx context.Context) { s.settlement.Reconcile(ctx, currency) })
	}
	for i := 0; i < 8; i++ {
		s.spawn(ctx, s.reports.Mailer)
		s.spawn(ctx, s.reports.Filer)
	}
	s.grpc.RegisterService(s.tradingService(), s)
	s.admin = &http.Server{Handler: s.routes()}
	go copies.Serve(cfg.DropCopy)
	go s.grpc.Serve(cfg.Trading)
	go s.admin.Serve(cfg.Admin)
	return s, nil
}

func (s *Server) spawn(ctx context.Context, run func(context.Context)) {
	s.workers.Go(func() { run(ctx) })
}

// Shutdown ends order entry, then the admin side, then the workers.
func (s *Server) Shutdown(ctx context.Context) {
	s.log.Info("draining")
	close(s.draining)
	s.grpc.GracefulStop()
	s.catalog.NextPhase()
	if err := s.admin.Shutdown(ctx); err != nil {
		s.log.Warn("admin side", zap.Error(err))
		return
	}
	s.copies.Close()
	s.cancel()
	s.reports.Close()
	s.workers.Wait()
}
