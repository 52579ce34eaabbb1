package store

import (
	"bufio"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

// lineDriver speaks the warehouse protocol: one query a line, one line of values in reply.
type lineDriver struct{}
type conn struct {
	net.Conn
	r *bufio.Reader
}
type rows struct{ values []string }

func init() { sql.Register("warehouse", lineDriver{}) }

func (lineDriver) Open(addr string) (driver.Conn, error) {
	c, err := net.DialTimeout("tcp", addr, 5*time.Second)
	if err != nil {
		return nil, err
	}
	return &conn{c, bufio.NewReader(c)}, nil
}
func (*conn) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (*conn) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }

func (c *conn) Query(q string, args []driver.Value) (driver.Rows, error) {
	c.SetDeadline(time.Now().Add(10 * time.Second))
	if _, err := fmt.Fprintf(c, "%s %q\n", q, args); err != nil {
		return nil, driver.ErrBadConn
	}
	line, err := c.r.ReadString('\n')
	if err != nil {
		return nil, driver.ErrBadConn
	}
	return &rows{strings.Fields(line)}, nil
}

func (*rows) Columns() []string { return []string{"value"} }
func (*rows) Close() error      { return nil }
func (r *rows) Next(dst []driver.Value) error {
	if len(r.values) == 0 {
		return io.EOF
	}
	dst[0], r.values = r.values[0], r.values[1:]
	return nil
}
