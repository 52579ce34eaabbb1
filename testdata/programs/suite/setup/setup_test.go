// Its TestMain stops the one goroutine that it starts, and its test leaves another.
package setup_test

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	stop := make(chan bool)
	go func() { <-stop }()
	status := m.Run()
	close(stop)
	os.Exit(status)
}

func TestBeats(t *testing.T) {
	go beat(make(chan bool)) // the fault
}

func beat(beats chan bool) { beats <- true }
