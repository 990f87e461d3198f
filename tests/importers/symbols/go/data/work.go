// Works in several ways, each for the milliseconds of CPU time that its argument gives.
// The tests know the numbers of the lines that are marked.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

var sink uint64
var kept [64]*[512]*int

func mix(n int) uint64 {
	x := uint64(1)
	for i := 0; i < n; i++ { // line 19
		x = (x ^ (x >> 7)) * 0x9e3779b97f4a7c15 // line 20
	}
	return x
}

func twice(n int) uint64 {
	return mix(2 * n) // line 26
}

// It has no frame, so a walk by frame pointers would miss its caller.
//
//go:noinline
func leaf() uint64 { return twice(500000) }

//go:noinline
func descend(depth int) uint64 {
	if depth == 0 {
		return leaf()
	}
	return descend(depth-1) + 1
}

func compute() { sink += descend(20) }

func collect() {
	for i := range kept {
		kept[i] = new([512]*int)
	}
	runtime.GC()
}

func readClock() {
	for i := 0; i < 10000; i++ {
		sink += uint64(time.Now().Nanosecond())
	}
}

var jobs = []func(){compute, collect, readClock}

func cpuTime() int64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return (usage.Utime.Nano() + usage.Stime.Nano()) / 1e6
}

func main() {
	ms, _ := strconv.ParseInt(os.Args[1], 10, 64)
	fmt.Println("started")
	for _, job := range jobs {
		for end := cpuTime() + ms; cpuTime() < end; {
			job()
		}
	}
	fmt.Println("ok")
}
