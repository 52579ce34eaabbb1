// Package rpc holds the gRPC scenarios. They use the health service, which needs no
// generated code of ours.
package rpc

import (
	"context"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"

	"example.com/cases/stage"
)

type server struct {
	health.UnimplementedHealthServer
}

// Serve answers checks after the delay given as the service name, and watches once.
func Serve(listener net.Listener) {
	s := grpc.NewServer()
	health.RegisterHealthServer(s, server{})
	stage.Check(s.Serve(listener))
}

func (server) Check(_ context.Context, r *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	delay, err := time.ParseDuration(r.Service)
	time.Sleep(delay)
	return new(health.HealthCheckResponse), err
}

func (server) Watch(_ *health.HealthCheckRequest, stream health.Health_WatchServer) error {
	err := stream.Send(new(health.HealthCheckResponse))
	<-stream.Context().Done()
	return err
}

func connect(address string, options ...grpc.DialOption) *grpc.ClientConn {
	options = append(options, grpc.WithNoProxy(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	return stage.Must(grpc.NewClient("passthrough:///"+address, options...))
}

func check(ctx context.Context, conn *grpc.ClientConn, delay time.Duration, options ...grpc.CallOption) {
	request := &health.HealthCheckRequest{Service: delay.String()}
	stage.Must(health.NewHealthClient(conn).Check(ctx, request, options...))
}

func watch(ctx context.Context, conn *grpc.ClientConn) (health.Health_WatchClient, error) {
	return health.NewHealthClient(conn).Watch(ctx, new(health.HealthCheckRequest))
}

// follow reads a stream to its end.
func follow(ctx context.Context, conn *grpc.ClientConn) {
	stream, err := watch(ctx, conn)
	for err == nil {
		_, err = stream.Recv()
	}
}
