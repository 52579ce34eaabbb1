// Heap holds a gigabyte of small objects that all have pointers, which is the worst case for a
// pause, and then serves net/http/pprof on the address that it is given.
package main

import (
	"log"
	"net/http"
	_ "net/http/pprof"
	"os"
)

type node struct {
	next *node
	_    [56]byte
}

var list *node

func main() {
	for i := 0; i < 1<<30/64; i++ {
		list = &node{next: list}
	}
	log.Fatal(http.ListenAndServe(os.Args[1], nil))
}
