package database

import (
	"context"
	"database/sql"
	"time"

	"example.com/cases/stage"
)

type ledger struct{ db *sql.DB }

// Pool fills a pool of five with transactions that are never rolled back.
func Pool() {
	db := open()
	db.SetMaxOpenConns(5)
	stage.Bursty.Run((&ledger{db}).post)
}

func (l *ledger) post(context.Context) {
	tx := stage.Must(l.db.Begin())
	time.Sleep(2 * time.Second)
	if stage.Broken() {
		return
	}
	stage.Check(tx.Commit())
}
