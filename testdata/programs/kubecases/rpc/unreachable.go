package rpc

import (
	"context"
	"fmt"
	"net"
	"syscall"
	"time"

	"google.golang.org/grpc"

	"example.com/cases/stage"
)

type failover struct{ primary, standby *grpc.ClientConn }

// Unreachable fails over, with WaitForReady, to a closed port. The look-alike fails over
// just before the dump, to a live peer that is slow to connect.
func Unreachable() {
	address := stage.Spawn("grpc")
	standby := connect(address, grpc.WithContextDialer(dialSlowly))
	if stage.Faulty {
		standby = connect(closedPort())
	}
	stage.Bursty.Run((&failover{connect(address), standby}).call)
}

func (f *failover) call(ctx context.Context) {
	conn := f.primary
	if stage.Broken() || stage.Ending() {
		conn = f.standby
	}
	check(ctx, conn, 0, grpc.WaitForReady(true))
}

func dialSlowly(_ context.Context, address string) (net.Conn, error) {
	time.Sleep(4 * time.Second)
	return net.Dial("tcp", address)
}

// closedPort binds without listening, so the port refuses connections and stays ours.
func closedPort() string {
	socket := stage.Must(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0))
	stage.Check(syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound := stage.Must(syscall.Getsockname(socket)).(*syscall.SockaddrInet4)
	return fmt.Sprint("127.0.0.1:", bound.Port)
}
