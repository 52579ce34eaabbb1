package noisy

import (
	"os"
	"os/exec"
	"runtime/debug"
	"testing"
)

func TestLogsAPanic(t *testing.T) {
	defer func() { t.Errorf("panic: %v\n\n%s", recover(), debug.Stack()) }()
	panic("recovered")
}

// The child holds standard output open until the file that HOLD names is gone.
func TestLeavesAChild(t *testing.T) {
	child := exec.Command("sh", "-c", `while test -e "$HOLD"; do sleep 0.1; done`)
	child.Stdout = os.Stdout
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
}
