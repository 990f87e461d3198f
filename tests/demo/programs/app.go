// Spends most of its time in the standard library, on behalf of two functions.
package main

import (
	"sort"
	"strconv"
)

func countNames() int {
	counts := map[string]int{}
	for id := 0; id < 3000000; id++ {
		counts["name-"+strconv.Itoa(id*7919%5000)]++
	}
	return len(counts)
}

func medianScore() int {
	scores := make([]int, 500000)
	for i := range scores {
		scores[i] = i * 7919 % 1000003
	}
	sort.Ints(scores)
	return scores[len(scores)/2]
}

func main() {
	println(countNames(), "names, median", medianScore())
}
