// Package wire holds the messages and gRPC plumbing shared with clients.
package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
)

// Order is a limit order, or a stop order if Stop is set. A negative Qty sells.
type Order struct {
	ID               int64
	Account, Symbol  string
	Price, Qty, Stop int64
}

// Event is one journal record.
type Event struct {
	Seq   int64
	Kind  string
	Order Order
	Time  string
}

// Query names an account or an instrument.
type Query struct{ Account, Symbol string }

// Reply carries an identifier, a price or a quantity.
type Reply struct{ Value int64 }

type codec struct{}

func (codec) Marshal(v any) ([]byte, error)   { return json.Marshal(v) }
func (codec) Unmarshal(b []byte, v any) error { return json.Unmarshal(b, v) }
func (codec) Name() string                    { return "json" }
func init()                                   { encoding.RegisterCodec(codec{}) }

// Dial opens a gRPC connection that speaks JSON.
func Dial(addr string) (*grpc.ClientConn, error) {
	return grpc.Dial(addr, grpc.WithInsecure(), grpc.WithDefaultCallOptions(grpc.CallContentSubtype("json")))
}

// Unary describes a unary method.
func Unary[T any](name string, fn func(context.Context, *T) (*Reply, error)) grpc.MethodDesc {
	return grpc.MethodDesc{MethodName: name, Handler: func(_ any, ctx context.Context, dec func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		in := new(T)
		if err := dec(in); err != nil {
			return nil, err
		}
		return fn(ctx, in)
	}}
}

// Call makes an HTTP request and fails unless the answer is 200.
func Call(ctx context.Context, c *http.Client, method, url string) error {
	req, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return err
	}
	resp, err := c.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if _, err := io.Copy(io.Discard, resp.Body); err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, resp.Status)
	}
	return nil
}
