package database

import (
	"context"
	"database/sql"
	"time"

	"example.com/cases/stage"
)

type reports struct {
	db       *sql.DB
	lifetime context.Context
	stop     func()
}

// Rows leaves result sets open in a pool with no limit.
func Rows() {
	lifetime, stop := context.WithCancel(context.Background())
	stage.Bursty.Run((&reports{open(), lifetime, stop}).first)
}

func (r *reports) first(context.Context) {
	rows := stage.Must(r.db.QueryContext(r.lifetime, "SELECT 1"))
	if rows.Next() && stage.Broken() {
		return
	}
	time.Sleep(3 * time.Second)
	stage.Check(rows.Close())
}
