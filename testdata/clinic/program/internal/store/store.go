// Package store keeps appointments and laboratory results in SQLite.
package store

import (
	"context"
	"database/sql"
	"errors"
	_ "github.com/mattn/go-sqlite3"
	"path/filepath"
)

// Store has one database for scheduling and one for the laboratory.
type Store struct{ schedule, lab *sql.DB }

// Result is one measured value.
type Result struct {
	Patient int
	Analyte string
	Value   float64
}

func open(path, schema string) (*sql.DB, error) {
	db, err := sql.Open("sqlite3", path+"?_journal_mode=WAL&_sync=OFF&_busy_timeout=3000")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	_, err = db.Exec(schema)
	return db, err
}

// Open creates or opens the databases in dir.
func Open(dir string) (*Store, error) {
	schedule, err := open(filepath.Join(dir, "schedule.db"), `
CREATE TABLE IF NOT EXISTS appointments(patient INT, day INT);
CREATE TABLE IF NOT EXISTS closures(day INT PRIMARY KEY)`)
	if err != nil {
		return nil, err
	}
	lab, err := open(filepath.Join(dir, "lab.db"), `
CREATE TABLE IF NOT EXISTS results(patient INT, analyte TEXT, value REAL);
CREATE INDEX IF NOT EXISTS by_patient ON results(patient)`)
	if err != nil {
		return nil, err
	}
	return &Store{schedule, lab}, nil
}

// Close closes both databases.
func (s *Store) Close() error { return errors.Join(s.schedule.Close(), s.lab.Close()) }

// Book adds one appointment.
func (s *Store) Book(ctx context.Context, patient, day int) error {
	_, err := s.schedule.ExecContext(ctx, `INSERT INTO appointments VALUES(?,?)`, patient, day)
	return err
}

// Booked counts the appointments on a day.
func (s *Store) Booked(ctx context.Context, day int) (n int, err error) {
	err = s.schedule.QueryRowContext(ctx, `SELECT count(*) FROM appointments WHERE day=?`, day).Scan(&n)
	return n, err
}

func (s *Store) isOpen(ctx context.Context, day int) (bool, error) {
	var n int
	err := s.schedule.QueryRowContext(ctx, `SELECT count(*) FROM closures WHERE day=?`, day).Scan(&n)
	return n == 0, err
}

// BookSeries books weekly visits atomically, once approve accepts the referral.
func (s *Store) BookSeries(ctx context.Context, patient, first, weeks int, approve func() error) error {
	tx, err := s.schedule.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := approve(); err != nil {
		return err
	}
	var days []int
	for w := range weeks {
		ok, err := s.isOpen(ctx, first+7*w)
		if err != nil {
			return err
		}
		if ok {
			days = append(days, first+7*w)
		}
	}
	for _, day := range days {
		if _, err := tx.ExecContext(ctx, `INSERT INTO appointments VALUES(?,?)`, patient, day); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// SaveResult stores a result.
func (s *Store) SaveResult(ctx context.Context, r Result) error {
	_, err := s.lab.ExecContext(ctx, `INSERT INTO results VALUES(?,?,?)`, r.Patient, r.Analyte, r.Value)
	return err
}

// Results returns a patient's latest results, newest first.
func (s *Store) Results(ctx context.Context, patient int) ([]Result, error) {
	rows, err := s.lab.QueryContext(ctx, `SELECT analyte, value FROM results WHERE patient=? ORDER BY rowid DESC LIMIT 20`, patient)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var out []Result
	for rows.Next() {
		r := Result{Patient: patient}
		if err := rows.Scan(&r.Analyte, &r.Value); err != nil {
			return nil, err
		}
		out = append(out, r)
	}
	return out, rows.Err()
}

// Checkpoint folds the laboratory's write-ahead log into its database.
func (s *Store) Checkpoint(ctx context.Context) error {
	_, err := s.lab.ExecContext(ctx, `PRAGMA wal_checkpoint`)
	return err
}
