package locks

import (
	"context"
	"log"
	"os"
	"strings"

	"example.com/cases/stage"
)

const entrySize = 16 << 10

type auditor struct{ log *log.Logger }

// Logger logs to a pipe whose reader is slow, and in the fault stops.
func Logger() {
	collector, sink, err := os.Pipe()
	stage.Check(err)
	stage.Every(work, func() {
		if !stage.Broken() {
			stage.Must(collector.Read(make([]byte, entrySize)))
		}
	})
	stage.Bursty.Run((&auditor{log.New(sink, "", 0)}).record)
}

func (a *auditor) record(context.Context) { a.log.Println(strings.Repeat("x", entrySize-1)) }
