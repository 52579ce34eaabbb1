package parked

import (
	"os"
	"testing"
	"time"
)

// Libraries that need the main thread have the tests run like this.
func TestMain(m *testing.M) {
	go func() {
		time.Sleep(4 * time.Second)
		os.Exit(m.Run())
	}()
	select {}
}

func TestRuns(t *testing.T) {}
