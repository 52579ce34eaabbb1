package cpu

import "example.com/cases/stage"

// DeepRecursion is caught 40,000 frames down, or 150.
func DeepRecursion() {
	depth := 150
	if stage.Faulty {
		depth = 40_000
	}
	reached := make(chan struct{})
	go resolve(depth, reached)
	<-reached
}

func resolve(depth int, reached chan struct{}) {
	if depth == 0 {
		crunch(func() { close(reached) })
		return
	}
	followAlias(depth-1, reached)
}

func followAlias(depth int, reached chan struct{}) { resolve(depth-1, reached) }
