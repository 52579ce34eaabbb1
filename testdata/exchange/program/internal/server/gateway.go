package server

import (
	"context"
	"errors"

	"example.com/exchange/internal/wire"
	"google.golang.org/grpc"
)

func (s *Server) tradingService() *grpc.ServiceDesc {
	return &grpc.ServiceDesc{
		ServiceName: "exchange.Trading",
		HandlerType: (*any)(nil),
		Methods: []grpc.MethodDesc{
			wire.Unary("Place", s.Place),
			wire.Unary("Instrument", s.Instrument),
			wire.Unary("Position", s.Position),
			wire.Unary("Balance", s.Balance),
			wire.Unary("Quote", s.Quote),
		},
		Streams: []grpc.StreamDesc{
			{StreamName: "Executions", Handler: s.executions, ServerStreams: true},
			{StreamName: "Basket", Handler: s.basket, ClientStreams: true},
		},
	}
}

// Place checks an order and enters it.
func (s *Server) Place(ctx context.Context, o *wire.Order) (*wire.Reply, error) {
	m := s.markets[o.Symbol]
	if m == nil {
		return nil, errors.New("unknown market")
	}
	if err := s.risk.Check(*o); err != nil {
		return nil, err
	}
	o.ID = <-s.ids
	if o.Qty > 1000 {
		s.reports.File(o.Account)
	}
	return &wire.Reply{Value: o.ID}, m.Submit(ctx, *o)
}

// Instrument returns a tick size.
func (s *Server) Instrument(_ context.Context, q *wire.Query) (*wire.Reply, error) {
	return &wire.Reply{Value: s.catalog.TickSize(q.Symbol)}, nil
}

// Position returns a net position.
func (s *Server) Position(_ context.Context, q *wire.Query) (*wire.Reply, error) {
	n, err := s.store.Position(q.Account)
	return &wire.Reply{Value: n}, err
}

// Balance returns an account's cash.
func (s *Server) Balance(_ context.Context, q *wire.Query) (*wire.Reply, error) {
	return &wire.Reply{Value: s.ledger.Balance(q.Account)}, nil
}

// Quote returns how many makers will quote a symbol.
func (s *Server) Quote(_ context.Context, q *wire.Query) (*wire.Reply, error) {
	return &wire.Reply{Value: s.partners.Poll(q.Symbol)}, nil
}

func (s *Server) executions(_ any, stream grpc.ServerStream) error {
	var q wire.Query
	if err := stream.RecvMsg(&q); err != nil {
		return err
	}
	events, cancel := s.hub.Subscribe(q.Account)
	defer cancel()
	for {
		select {
		case e := <-events:
			if err := stream.SendMsg(&e); err != nil {
				return err
			}
		case <-stream.Context().Done():
			return nil
		case <-s.draining:
			return nil
		}
	}
}

// basket enters orders until the client closes its side.
func (s *Server) basket(_ any, stream grpc.ServerStream) error {
	for n := int64(0); ; n++ {
		var o wire.Order
		if stream.RecvMsg(&o) != nil {
			return stream.SendMsg(&wire.Reply{Value: n})
		}
		if _, err := s.Place(stream.Context(), &o); err != nil {
			return err
		}
	}
}
