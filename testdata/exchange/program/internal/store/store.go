// Package store reads the trade warehouse.
package store

import "database/sql"

// Store is a pool of warehouse connections.
type Store struct{ db *sql.DB }

// Open prepares the pool.
func Open(addr string) (*Store, error) {
	db, err := sql.Open("warehouse", addr)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	return &Store{db}, nil
}

// Position returns an account's net position.
func (s *Store) Position(account string) (n int64, err error) {
	err = s.db.QueryRow("SELECT net FROM positions WHERE account = ?", account).Scan(&n)
	return n, err
}

// Invoice totals the fees on an account's trades.
func (s *Store) Invoice(account string) (int64, error) {
	trades, err := s.db.Query("SELECT id FROM trades WHERE account = ?", account)
	if err != nil {
		return 0, err
	}
	defer trades.Close()
	var total int64
	for trades.Next() {
		var id string
		if err := trades.Scan(&id); err != nil {
			return 0, err
		}
		fee, err := s.fee(id)
		if err != nil {
			return 0, err
		}
		total += fee
	}
	return total, trades.Err()
}

func (s *Store) fee(trade string) (n int64, err error) {
	err = s.db.QueryRow("SELECT fee FROM fees WHERE trade = ?", trade).Scan(&n)
	return n, err
}
