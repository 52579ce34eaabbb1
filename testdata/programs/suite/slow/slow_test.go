// Each test is parked on a channel for some seconds, and each ends.
package slow

import (
	"net"
	"os/exec"
	"testing"
	"time"
)

const delay = 3 * time.Second

var done = make(chan bool)

func TestAwaitsTimer(t *testing.T) {
	time.AfterFunc(delay, func() { done <- true })
	<-done
}

func TestAwaitsTicker(t *testing.T) {
	ticker := time.NewTicker(delay)
	defer ticker.Stop()
	go func() {
		<-ticker.C
		done <- true
	}()
	<-done
}

func TestAwaitsChild(t *testing.T) {
	go func() { done <- exec.Command("sleep", "3").Run() == nil }()
	<-done
}

func TestAwaitsNetwork(t *testing.T) {
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	listener.(*net.TCPListener).SetDeadline(time.Now().Add(delay))
	go func() {
		listener.Accept()
		done <- true
	}()
	<-done
}
