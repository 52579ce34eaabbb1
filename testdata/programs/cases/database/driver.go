// Package database holds the database/sql scenarios.
package database

import (
	"database/sql"
	"database/sql/driver"
	"errors"

	"example.com/cases/stage"
)

// ones is every part of a driver whose queries return the number 1 without end.
type ones struct{}

func init() { sql.Register("ones", ones{}) }

func open() *sql.DB { return stage.Must(sql.Open("ones", "")) }

func (ones) Open(string) (driver.Conn, error)           { return ones{}, nil }
func (ones) Prepare(string) (driver.Stmt, error)        { return ones{}, nil }
func (ones) Begin() (driver.Tx, error)                  { return ones{}, nil }
func (ones) Query([]driver.Value) (driver.Rows, error)  { return ones{}, nil }
func (ones) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (ones) NumInput() int                              { return 0 }
func (ones) Columns() []string                          { return []string{"one"} }
func (ones) Commit() error                              { return nil }
func (ones) Rollback() error                            { return nil }
func (ones) Close() error                               { return nil }

func (ones) Next(row []driver.Value) error {
	row[0] = int64(1)
	return nil
}
