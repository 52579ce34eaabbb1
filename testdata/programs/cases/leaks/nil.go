package leaks

import (
	"context"

	"example.com/cases/stage"
)

// NilChannel waits on context.Background: a few times at start-up, and in the fault
// for every request.
func NilChannel() {
	for range 5 {
		go cleanUpAfter(context.Background())
	}
	stage.Steady.Run(func(ctx context.Context) {
		if stage.Broken() {
			ctx = context.Background()
		}
		go cleanUpAfter(ctx)
	})
}

func cleanUpAfter(ctx context.Context) { <-ctx.Done() }
