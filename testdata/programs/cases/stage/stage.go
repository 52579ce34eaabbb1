// Package stage runs a scenario and dumps it. Its clock, clients and peers leave no
// goroutines of their own in the dump.
package stage

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"syscall"
	"time"
)

// Scenario is one fault together with its healthy look-alike.
type Scenario struct {
	Start    func()
	Length   time.Duration // Nine minutes if zero.
	Profile  string        // "goroutine" if empty.
	AllForms bool          // Also write debug=1, then die of SIGQUIT.
}

// Faulty tells whether this run is the fault or its look-alike.
var Faulty bool

// Main runs the command line: "list", "peer ROLE" or "NAME fault|healthy".
// Dumps go to the working directory.
func Main(scenarios map[string]Scenario, peers map[string]Peer) {
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "list":
		for _, name := range slices.Sorted(maps.Keys(scenarios)) {
			fmt.Println(name)
		}
	case len(args) == 2 && args[0] == "peer" && peers[args[1]] != nil:
		servePeer(peers[args[1]])
	case len(args) == 2 && scenarios[args[0]].Start != nil:
		Faulty = args[1] == "fault"
		play(scenarios[args[0]])
	default:
		log.Fatal("usage: list | NAME fault | NAME healthy")
	}
}

func play(scenario Scenario) {
	end = begin.Add(cmp.Or(scenario.Length, 9*time.Minute))
	runtime.GC()
	Every(25*time.Second, runtime.GC) // Waits get their minutes only from collections.
	scenario.Start()
	time.Sleep(time.Until(end))

	dump(cmp.Or(scenario.Profile, "goroutine"), 2, "debug2.txt")
	if scenario.AllForms {
		dump("goroutine", 1, "debug1.txt")
		Check(syscall.Kill(os.Getpid(), syscall.SIGQUIT))
		time.Sleep(time.Minute)
	}
}

func dump(profile string, debug int, name string) {
	file := Must(os.Create(name))
	Check(pprof.Lookup(profile).WriteTo(file, debug))
	Check(file.Close())
}

// Check ends the run on an error, which would make the dump something other than its label.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Must is Check for a call with a result.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}
