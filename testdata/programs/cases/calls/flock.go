package calls

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"syscall"
	"time"

	"example.com/cases/stage"
)

// forgotten holds the file lock for good.
var forgotten *os.File

// Flock waits for a file lock that is never released. Both runs also sit in innocent
// system calls: waiting for a child and reading standard input.
func Flock() {
	go superviseChild()
	go readConsole()
	stage.Load{Gap: 30 * time.Second}.Run(updateState)
}

func updateState(context.Context) {
	file := stage.Must(os.Create("state.lock"))
	for syscall.Flock(int(file.Fd()), syscall.LOCK_EX) == syscall.EINTR {
	}
	if stage.Broken() {
		forgotten = file
		return
	}
	file.Close()
}

func superviseChild() {
	child := exec.Command("cat")
	stage.Must(child.StdinPipe())
	stage.Check(child.Run())
}

func readConsole() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
	}
}
