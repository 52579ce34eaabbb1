package stage

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
)

// Peer is a server that runs in a child process, out of the dump.
type Peer func(net.Listener)

// lifelines keeps the children's standard inputs from being collected and closed.
var lifelines []io.Closer

// Spawn starts a peer that ends with this process, and returns its address.
func Spawn(role string) (address string) {
	child := exec.Command(Must(os.Executable()), "peer", role)
	lifelines = append(lifelines, Must(child.StdinPipe()))
	output := Must(child.StdoutPipe())
	Check(child.Start())
	Must(fmt.Fscanln(output, &address))
	return address
}

func servePeer(peer Peer) {
	listener := listen()
	fmt.Println(listener.Addr())
	go peer(listener)
	io.Copy(io.Discard, os.Stdin)
}
