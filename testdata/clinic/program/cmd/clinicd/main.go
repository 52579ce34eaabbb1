//go:debug httpmuxgo121=0
//go:debug asynctimerchan=0

// Clinicd is the scheduling and laboratory backend. It prints its addresses as one line of JSON.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"os/signal"
	"syscall"
	"time"

	"example.com/clinic/internal/api"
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
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
)

func main() {
	dir := flag.String("data", ".", "database folder")
	gateway := flag.String("gateway", "", "URL of the integration gateway")
	collector := flag.String("collector", "", "address of the audit collector")
	converter := flag.String("converter", "", "PDF converter program")
	flag.Parse()
	log, _ := zap.NewProduction()
	zap.ReplaceGlobals(log)
	if err := run(*dir, *gateway, *collector, *converter); err != nil {
		log.Fatal("stopped", zap.Error(err))
	}
}

func run(dir, gateway, collector, converter string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	db, err := store.Open(dir)
	if err != nil {
		return err
	}
	defer db.Close()
	listeners, addrs := map[string]net.Listener{}, map[string]string{}
	for _, name := range []string{"api", "feed", "rpc", "admin"} {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer l.Close()
		listeners[name], addrs[name] = l, l.Addr().String()
	}
	gw := &platform.Gateway{Base: gateway, Client: &http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 3}}}
	s := &api.Server{
		DB: db, Gateway: gw, Trail: audit.Start(ctx, collector), Roster: roster.New(gw),
		Patients: patients.NewRegistry(gw), Postcodes: patients.NewPostcodes(gateway),
		Accessions: lab.NewAccessions(), Rack: lab.NewRack(ctx),
		Insurer: &insurer.Client{Gateway: gw}, Claims: insurer.NewClaims(ctx, gw),
		Renderer: report.NewRenderer(converter), Fax: &report.Fax{Gateway: gw},
		Reminders: notify.NewReminders(ctx, gw), Partners: &notify.Partners{Gateway: gw},
		Formulary: &formulary.Checker{Gateway: gw}, Hub: new(live.Hub), Notes: new(live.Notes),
		RequestIDs: platform.Sequence(ctx),
	}
	feed := lab.NewFeed(ctx, db, func(m string) { s.Hub.Publish("results", m) })
	go feed.Serve(listeners["feed"])
	go platform.Every(ctx, 4*time.Minute, db.Checkpoint)
	go platform.Every(ctx, time.Hour, s.Formulary.Expire)
	go platform.Every(ctx, 30*time.Second, func(context.Context) error {
		s.Hub.Publish("board", time.Now().Format(time.Kitchen))
		return nil
	})
	go platform.Every(ctx, 2*time.Hour, func(context.Context) error {
		s.Hub.Publish("pickups", "round due")
		return nil
	})
	rpc := grpc.NewServer()
	grpc_health_v1.RegisterHealthServer(rpc, health.NewServer())
	web := &http.Server{Handler: s.Handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go http.Serve(listeners["admin"], nil)

	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error { return rpc.Serve(listeners["rpc"]) })
	g.Go(func() error {
		if err := web.Serve(listeners["api"]); err != http.ErrServerClosed {
			return err
		}
		return nil
	})
	g.Go(func() error {
		<-ctx.Done()
		rpc.Stop()
		grace, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		if web.Shutdown(grace) != nil {
			return web.Close()
		}
		return nil
	})
	json.NewEncoder(os.Stdout).Encode(addrs)
	return g.Wait()
}
