package rpc

import (
	"context"

	"example.com/cases/stage"
)

// Connections dials for each request and never closes. The look-alike closes, and keeps
// a dozen connections from start-up.
func Connections() {
	address := stage.Spawn("grpc")
	for i := 0; i < 12 && !stage.Faulty; i++ {
		check(context.Background(), connect(address), 0)
	}
	stage.Steady.Run(func(ctx context.Context) {
		conn := connect(address)
		check(ctx, conn, 0)
		if !stage.Broken() {
			conn.Close()
		}
	})
}
