package race

import "testing"

func TestRaces(t *testing.T) {
	count, done := 0, make(chan bool)
	go func() {
		count++
		done <- true
	}()
	count++
	<-done
}
