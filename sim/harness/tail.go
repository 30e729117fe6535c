package harness

import (
	"bytes"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
)

// tail keeps the end of a command's output. It is safe for concurrent use.
type tail struct {
	mu        sync.Mutex
	kept      []byte
	writtenAt time.Time
}

const tailBytes = 256 << 10

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(p) > 0 {
		t.writtenAt = time.Now()
	}
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*tailBytes {
		t.kept = bytes.Clone(t.kept[len(t.kept)-tailBytes:])
	}
	return len(p), nil
}

func (t *tail) lastWrite() time.Time {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.writtenAt
}

// lines returns the last n lines, made safe for a terminal.
func (t *tail) lines(n int) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return lastLines(t.kept, n)
}

func lastLines(output []byte, n int) []string {
	rest := bytes.TrimRight(output, "\r\n")
	start := len(rest)
	for ; n > 0 && start >= 0; n-- {
		start = bytes.LastIndexByte(rest[:start], '\n')
	}
	lines := []string{}
	for line := range strings.Lines(string(rest[min(start+1, len(rest)):])) {
		lines = append(lines, displayLine(line))
	}
	return lines
}

// displayLine returns what a terminal would be left showing: a progress meter rewrites its line after a return.
func displayLine(line string) string {
	const longest = 1000
	line = strings.TrimRight(line, "\r\n")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	if len(line) > longest {
		line = strings.ToValidUTF8(line[:longest], "") + "…"
	}
	return text.Safe(strings.ReplaceAll(line, "\t", "    "))
}

// outputAmongCalls adds a command's output to that of an App, line by line.
type outputAmongCalls struct {
	app     *app.App
	after   atomic.Uint64 // the last call that the command can have had an answer to
	partial []byte        // the line that has not ended yet
}

func (o *outputAmongCalls) Write(p []byte) (int, error) {
	const longestPartial = 64 << 10
	o.partial = append(o.partial, p...)
	if end := bytes.LastIndexByte(o.partial, '\n') + 1; end > 0 {
		o.add(o.partial[:end])
		o.partial = append(o.partial[:0], o.partial[end:]...)
	}
	if len(o.partial) > longestPartial {
		o.endLine()
	}
	return len(p), nil
}

// noteCall takes calls in any order.
func (o *outputAmongCalls) noteCall(seq uint64) {
	for last := o.after.Load(); last < seq && !o.after.CompareAndSwap(last, seq); {
		last = o.after.Load()
	}
}

func (o *outputAmongCalls) endLine() {
	if len(o.partial) > 0 {
		o.add(append(o.partial, '\n'))
		o.partial = o.partial[:0]
	}
}

// add takes whole lines. Of a flood it reads only as many as can be kept.
func (o *outputAmongCalls) add(output []byte) {
	after, count := o.after.Load(), bytes.Count(output, []byte{'\n'})
	var first, last []string
	n := 0
	for line := range bytes.Lines(output) {
		if n < app.OutputHead {
			first = append(first, displayLine(string(line)))
		} else if n >= count-app.OutputTail {
			last = append(last, displayLine(string(line)))
		}
		n++
	}
	o.app.Output.Add(after, 0, first...)
	o.app.Output.Add(after, uint64(count-len(first)-len(last)), last...)
}
