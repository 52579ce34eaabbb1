// Command provisioner is a control plane for machines, DNS records and
// certificates. It prints its API and debug addresses on standard output.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"example.com/provisioner/internal/api"
	"example.com/provisioner/internal/audit"
	"example.com/provisioner/internal/certs"
	"example.com/provisioner/internal/cloud"
	"example.com/provisioner/internal/command"
	"example.com/provisioner/internal/compute"
	"example.com/provisioner/internal/config"
	"example.com/provisioner/internal/dns"
	"example.com/provisioner/internal/metering"
	"example.com/provisioner/internal/quota"
	"example.com/provisioner/internal/store"
	"example.com/provisioner/internal/webhook"
	"example.com/provisioner/internal/work"
)

type app struct {
	api    *api.Server
	http   *http.Server
	meter  *metering.Meter
	cancel context.CancelFunc
	wg     sync.WaitGroup
}

func main() {
	path := flag.String("config", "config.json", "settings file")
	flag.Parse()
	cfg, err := config.Open(*path)
	if err != nil {
		log.Fatal(err)
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT)
	go reloadOnSignal(cfg)

	a := start(cfg)
	public, debug := listen(), listen()
	go a.http.Serve(public)
	go http.Serve(debug, nil)
	fmt.Println(public.Addr(), debug.Addr())
	<-stop
	a.shutdown()
}

func listen() net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	return l
}

func reloadOnSignal(cfg *config.Manager) {
	hup := make(chan os.Signal, 1)
	signal.Notify(hup, syscall.SIGHUP)
	for range hup {
		slog.Info("settings reloaded", "err", cfg.Reload())
	}
}

func start(cfg *config.Manager) *app {
	c := cfg.Current()
	ctx, cancel := context.WithCancel(context.Background())
	st, provider, ledger, trail := store.New(), cloud.New(c.CloudURL), new(quota.Ledger), audit.New()
	ledger.SetLimit(500)
	machines, records, certificates := compute.New(st, provider, ledger), dns.New(st, provider, c.Zones), certs.New(st, provider)
	queues := map[string]*work.Queue{"machine": work.NewQueue(), "record": work.NewQueue(), "certificate": work.NewQueue()}
	st.OnChange(trail.Record)
	st.OnChange(webhook.New(cfg, 6).Notify)
	st.OnChange(func(o store.Object) {
		if o.Phase == "Pending" || o.Phase == "Deleting" {
			queues[o.Kind].Add(o.Name)
		}
	})

	a := &app{cancel: cancel, meter: metering.Start(c.BillingURL, c.StateDir, c.Regions)}
	a.api = &api.Server{Config: cfg, Store: st, Cloud: provider, Compute: machines, Ledger: ledger, IDs: work.Sequence("req")}
	a.http = &http.Server{Handler: a.api.Handler(), ReadHeaderTimeout: 10 * time.Second}
	// These serve the reconcilers, so they last until the process exits.
	go st.Run(context.Background())
	go trail.Run(context.Background(), c.AuditAddr)
	go machines.Scheduler.Run(context.Background())
	a.wg.Go(func() { queues["machine"].Run(ctx, 10, machines.Reconcile) })
	a.wg.Go(func() { queues["record"].Run(ctx, 4, records.Reconcile) })
	a.wg.Go(func() { queues["certificate"].Run(ctx, 3, certificates.Reconcile) })
	a.wg.Go(func() { certificates.RunInstaller(ctx, c.StateDir, c.DeployHook) })
	a.wg.Go(func() { command.Supervise(ctx, c.Tunnel) })
	return a
}

// shutdown refuses writes, settles billing, and then stops serving.
func (a *app) shutdown() {
	a.api.Draining.Store(true)
	a.meter.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if a.http.Shutdown(ctx) != nil {
		a.http.Close()
	}
	a.cancel()
	a.wg.Wait()
}
