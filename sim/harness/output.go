package harness

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
)

// output splits what a command prints into lines, and keeps the last of them. It is safe for concurrent use.
type output struct {
	// amongCalls, if set, also gets the lines, each after the last call that the command can have had an answer to.
	amongCalls *app.Output

	mu        sync.Mutex
	partial   []byte // the line that has not ended yet
	last      []string
	lastCall  uint64
	writtenAt time.Time
}

func (o *output) Write(p []byte) (int, error) {
	const longestPartial = 64 << 10
	o.mu.Lock()
	defer o.mu.Unlock()
	o.partial = append(o.partial, p...)
	end := bytes.LastIndexByte(o.partial, '\n') + 1
	if len(o.partial)-end > longestPartial {
		end = len(o.partial)
	}
	o.takeLines(end)
	if len(p) > 0 {
		o.writtenAt = time.Now()
	}
	return len(p), nil
}

// takeLines takes so many bytes of partial. Of a flood it reads only as many lines as can be kept.
func (o *output) takeLines(size int) {
	lines := slices.Collect(bytes.Lines(o.partial[:size]))
	head := min(len(lines), app.OutputHead)
	tail := max(head, len(lines)-app.OutputTail)
	first, last := displayLines(lines[:head]), displayLines(lines[tail:])
	if o.amongCalls != nil && size > 0 {
		o.amongCalls.Add(o.lastCall, 0, first...)
		o.amongCalls.Add(o.lastCall, uint64(tail-head), last...)
	}
	o.last = append(append(o.last, first...), last...)
	o.last = o.last[max(0, len(o.last)-app.OutputTail):]
	o.partial = slices.Delete(o.partial, 0, size)
}

// noteCall takes calls in any order.
func (o *output) noteCall(seq uint64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lastCall = max(o.lastCall, seq)
}

// endLine takes a last line that has no line break.
func (o *output) endLine() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.takeLines(len(o.partial))
}

func (o *output) lastWrite() time.Time {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.writtenAt
}

// outputLines is how many of a command's last lines a report has.
const outputLines = 20

// lines returns the last n lines up to the last that has any text, made safe for a terminal.
func (o *output) lines(n int) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	lines := slices.Concat(o.last, displayLines([][]byte{o.partial}))
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines[max(0, len(lines)-n):]
}

func lastLines(printed []byte) []string {
	var o output
	_, _ = o.Write(printed[max(0, len(printed)-1<<20):]) // it never fails
	return o.lines(outputLines)
}

// displayLines returns what a terminal would be left showing: a progress meter rewrites its line after a return.
func displayLines(printed [][]byte) (lines []string) {
	const longest = 1000
	for _, raw := range printed {
		line := strings.TrimRight(string(raw), "\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:]
		if len(line) > longest {
			line = strings.ToValidUTF8(line[:longest], "") + "…"
		}
		lines = append(lines, text.Safe(strings.ReplaceAll(line, "\t", "    ")))
	}
	return lines
}
