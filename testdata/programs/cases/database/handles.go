package database

import (
	"context"

	"example.com/cases/stage"
)

// Handles calls sql.Open for each use. Both runs open a handle per shard at start-up.
func Handles() {
	db := open()
	for range 11 {
		stage.Check(open().Ping())
	}
	stage.Steady.Run(func(ctx context.Context) {
		shard := db
		if stage.Broken() {
			shard = open()
		}
		stage.Check(shard.PingContext(ctx))
	})
}
