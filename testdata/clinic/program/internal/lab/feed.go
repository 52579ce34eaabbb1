// Package lab takes orders and receives results from instruments.
package lab

import (
	"bufio"
	"context"
	"io"
	"net"
	"strconv"
	"strings"

	"example.com/clinic/internal/platform"
	"example.com/clinic/internal/store"
	"go.uber.org/zap"
)

// Feed accepts lines of the form R|patient|analyte|value^unit.
type Feed struct {
	db       *store.Store
	publish  func(string)
	lines    chan string
	verified chan store.Result
}

// NewFeed starts the verification and filing stages.
func NewFeed(ctx context.Context, db *store.Store, publish func(string)) *Feed {
	f := &Feed{db, publish, make(chan string, 4), make(chan store.Result, 8)}
	platform.Go("verify", f.verify)
	for range 4 {
		platform.Go("file", func() { f.file(ctx) })
	}
	return f
}

// Serve accepts instruments until the listener closes.
func (f *Feed) Serve(l net.Listener) {
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		go f.session(conn)
	}
}

func (f *Feed) session(conn net.Conn) {
	defer conn.Close()
	for in := bufio.NewScanner(conn); in.Scan(); {
		f.submit(in.Text())
		if _, err := io.WriteString(conn, "ACK\n"); err != nil {
			return
		}
	}
}

func (f *Feed) submit(line string) {
	if strings.HasPrefix(line, "R|") {
		f.lines <- line
	}
}

func (f *Feed) verify() {
	for line := range f.lines {
		fields := strings.Split(line, "|")
		if len(fields) != 4 {
			continue
		}
		patient, _ := strconv.Atoi(fields[1])
		parts := strings.Split(fields[3], "^")
		value, _ := strconv.ParseFloat(parts[0], 64)
		if parts[1] == "umol/L" {
			value /= 1000
		}
		f.verified <- store.Result{Patient: patient, Analyte: fields[2], Value: value}
	}
}

func (f *Feed) file(ctx context.Context) {
	for r := range f.verified {
		if err := f.db.SaveResult(ctx, r); err != nil {
			zap.L().Warn("result not filed", zap.Error(err))
			continue
		}
		if r.Value > 9.5 {
			f.publish("critical " + r.Analyte)
		}
	}
}
