// Adds a job to work.go that calls C, which calls back into Go.
package main

/*
extern void calledBack(void);
static __attribute__((noinline)) void in_c(void) {
	for (volatile int i = 0; i < 1000000; i++) {}
	calledBack();
	__asm__ volatile("");
}
*/
import "C"

//export calledBack
func calledBack() { sink += leaf() }

//go:noinline
func callC() { C.in_c() }

func init() { jobs = append(jobs, callC) }
