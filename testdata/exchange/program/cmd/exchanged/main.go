//go:debug default=go1.26

// Command exchanged runs the exchange and prints its trading, admin and drop-copy addresses.
package main

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"example.com/exchange/internal/server"
	"go.uber.org/zap"
)

func main() {
	var cfg server.Config
	flag.StringVar(&cfg.Gateway, "gateway", "", "partner gateway address")
	flag.StringVar(&cfg.Custodian, "custodian", "", "custodian address")
	flag.StringVar(&cfg.Warehouse, "warehouse", "", "warehouse address")
	path := flag.String("journal", "journal.jsonl", "journal file")
	flag.Parse()
	log := zap.Must(zap.NewProduction())
	file, err := os.Create(*path)
	if err != nil {
		log.Fatal("journal", zap.Error(err))
	}
	defer file.Close()
	cfg.Journal = file
	for _, l := range []*net.Listener{&cfg.Trading, &cfg.Admin, &cfg.DropCopy} {
		if *l, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			log.Fatal("listen", zap.Error(err))
		}
	}
	s, err := server.Start(cfg, log)
	if err != nil {
		log.Fatal("start", zap.Error(err))
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, os.Interrupt)
	fmt.Println(cfg.Trading.Addr(), cfg.Admin.Addr(), cfg.DropCopy.Addr())
	<-stop
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	s.Shutdown(ctx)
}
