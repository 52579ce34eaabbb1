// With waits.go, makes a cgo program with goroutines in C, and in Go that C has called.
package main

/*
#include <unistd.h>
void calledFromC(void);
static void callGo(void) { calledFromC(); }
*/
import "C"

//export calledFromC
func calledFromC() { <-quit }

func init() {
	go func() { C.sleep(3600) }()
	go func() { C.callGo() }()
}
