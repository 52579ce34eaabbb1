package asleep

import (
	"testing"
	"time"
)

// A variable reaches the channel, so only that nothing can run proves the hang.
var ready = make(chan int)

func TestAwaitsReady(t *testing.T) {
	time.AfterFunc(time.Hour, func() {}).Stop()
	<-ready // the fault
}
