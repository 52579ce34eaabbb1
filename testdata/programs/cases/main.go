// Cases plays one standard-library scenario, faulty or healthy, and dumps its own goroutines.
package main

import (
	"time"

	"example.com/cases/calls"
	"example.com/cases/cpu"
	"example.com/cases/database"
	"example.com/cases/leaks"
	"example.com/cases/locks"
	"example.com/cases/stage"
	"example.com/cases/waits"
)

func main() {
	stage.Main(map[string]stage.Scenario{
		"abandoned-lock":          {Start: locks.Abandoned},
		"abandoned-request":       {Start: waits.AbandonedRequest},
		"accumulation":            {Start: leaks.Watchers},
		"blocked-send":            {Start: waits.BlockedSend},
		"call-http":               {Start: calls.HTTP},
		"call-raw":                {Start: calls.Raw},
		"call-write":              {Start: calls.Write},
		"deep-recursion":          {Start: cpu.DeepRecursion, Length: time.Millisecond},
		"leak-contexts":           {Start: leaks.Contexts},
		"leak-sql-db":             {Start: database.Handles},
		"leak-sql-rows":           {Start: database.Rows},
		"leak-transports":         {Start: leaks.Transports},
		"lock-convoy":             {Start: locks.Convoy, AllForms: true},
		"lock-convoy-logger":      {Start: locks.Logger},
		"lock-convoy-once":        {Start: locks.Once},
		"lock-cycle":              {Start: locks.Cycle},
		"lock-cycle-same-type":    {Start: locks.Transfers},
		"long-syscall":            {Start: calls.Flock},
		"nil-channel":             {Start: leaks.NilChannel},
		"pool-sql":                {Start: database.Pool},
		"recursive-read-lock":     {Start: locks.RecursiveRead},
		"relock":                  {Start: locks.Relock},
		"run-queue":               {Start: cpu.RunQueue, Length: time.Millisecond},
		"runtime-leak":            {Start: leaks.Unreachable, Profile: "goroutineleak"},
		"stuck-waitgroup":         {Start: waits.Shutdown},
		"stuck-waitgroup-no-done": {Start: waits.SkippedDone},
		"ticker-leak":             {Start: leaks.Tickers, Length: 12 * time.Minute},
	}, calls.Peers)
}
