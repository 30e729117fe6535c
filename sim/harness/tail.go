package harness

import (
	"bytes"
	"strings"
	"sync"

	"github.com/indexq/indexq/engine/text"
)

// tail keeps the end of a command's output. It is safe for concurrent use.
type tail struct {
	mu      sync.Mutex
	kept    []byte
	written uint64
}

const tailBytes = 256 << 10

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.written += uint64(len(p))
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*tailBytes {
		t.kept = bytes.Clone(t.kept[len(t.kept)-tailBytes:])
	}
	return len(p), nil
}

// size returns how many bytes were ever written.
func (t *tail) size() uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written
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
