package kube

import (
	"time"

	"example.com/cases/stage"
)

// NeverSyncs starts a controller on a resource that it may not list. The look-alike is
// caught starting one whose list is merely slow.
func NeverSyncs() {
	c := newCluster()
	startController(c.inform(quiet), 2)
	if stage.Faulty {
		time.AfterFunc(stage.Onset, func() { startController(c.inform(forbidden), 2) })
	} else {
		stage.AtEnd(func() { startController(c.inform(slow), 2) })
	}
}
