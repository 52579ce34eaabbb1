package rpc

import (
	"context"
	"time"

	"google.golang.org/grpc"

	"example.com/cases/stage"
)

type prober struct{ conn *grpc.ClientConn }

// Call makes unary calls, with no deadline, to a peer that stops answering. Both runs
// also read quiet server streams.
func Call() {
	conn := connect(stage.Spawn("grpc"))
	for i := 0; i < 3; i++ {
		go follow(context.Background(), conn)
	}
	stage.Bursty.Run((&prober{conn}).probe)
}

func (p *prober) probe(ctx context.Context) { check(ctx, p.conn, stage.Delay(3*time.Second)) }
