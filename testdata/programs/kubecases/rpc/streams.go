package rpc

import (
	"context"
	"time"

	"example.com/cases/stage"
)

// Streams reads one message from each stream and neither drains nor cancels it. In the
// look-alike each stream is read by a live session.
func Streams() {
	conn := connect(stage.Spawn("grpc"))
	stage.Sessions(6 * time.Second).Run(func(ctx context.Context) {
		if stage.Broken() {
			stage.Must(stage.Must(watch(context.Background(), conn)).Recv())
		} else {
			follow(ctx, conn)
		}
	})
}
