package app

import (
	"slices"
	"sort"
	"sync"
)

// OutputLine is a line that a connector printed.
type OutputLine struct {
	// Number counts from 1, and counts the lines that are not kept too.
	Number uint64
	// After is the newest call at the time.
	After uint64
	// Text is safe to print.
	Text string
	// LeftOut is how many lines just before this one are not kept.
	LeftOut uint64
}

// Output holds what a connector has printed, each line at its place among the calls. Of a flood between two calls it
// keeps the start and the end. The zero value is ready for use, and it is safe for concurrent use.
type Output struct {
	mu      sync.Mutex
	lines   []OutputLine
	printed uint64
}

// The limits of an Output, in lines.
const (
	// OutputTail is how many of the last lines between two calls are kept, and OutputHead how many of the first.
	OutputTail  = 300
	OutputHead  = 100
	outputLimit = 20_000
)

// Add notes lines that were printed after a call, and after so many others that the caller has left out.
func (o *Output) Add(after, leftOut uint64, texts ...string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, text := range texts {
		o.printed += leftOut + 1
		o.lines = append(o.lines, OutputLine{Number: o.printed, After: after, Text: text, LeftOut: leftOut})
		leftOut = 0
	}
	if from, to := o.firstAfter(after)+OutputHead, len(o.lines)-OutputTail; from < to {
		o.lines[to].LeftOut = o.lines[to].Number - o.lines[from-1].Number - 1
		o.lines = slices.Delete(o.lines, from, to)
	}
	if excess := len(o.lines) - outputLimit; excess > 0 {
		o.lines = o.lines[excess:]
		o.lines[0].LeftOut = o.lines[0].Number - 1
	}
}

func (o *Output) firstAfter(call uint64) int {
	return sort.Search(len(o.lines), func(i int) bool { return o.lines[i].After >= call })
}

// After returns the lines between a call and the next.
func (o *Output) After(call uint64) []OutputLine {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.lines[o.firstAfter(call):o.firstAfter(call+1)])
}

// All returns every line that is kept.
func (o *Output) All() []OutputLine {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.lines)
}

// Printed returns the Number of the last line.
func (o *Output) Printed() uint64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.printed
}
