package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/indexq/indexq/engine/text"
)

const (
	maxUnwrittenLog = 4 << 20
	logFlushTimeout = time.Second
)

// serverLog writes lines from a goroutine of its own, so that a reader who is slow, or gone, holds up no request.
// When too much waits it drops lines, and later says how many. A ring-buffer logger would drop warnings too.
type serverLog struct {
	out     io.Writer
	wake    chan struct{}
	flushed chan struct{}

	mu        sync.Mutex // guards the rest
	unwritten []byte
	dropped   int
	closed    bool
}

func newServerLog(out io.Writer) *serverLog {
	l := &serverLog{out: out, wake: make(chan struct{}, 1), flushed: make(chan struct{})}
	go l.writeUntilClosed()
	return l
}

// print adds a line that may be dropped.
func (l *serverLog) print(line string) {
	l.change(func() {
		if len(l.unwritten) >= maxUnwrittenLog {
			l.dropped++
			return
		}
		l.unwritten = append(append(l.unwritten, line...), '\n')
	})
}

// notify adds a line that is never dropped. There must be few of those.
func (l *serverLog) notify(line string) {
	l.change(func() { l.unwritten = append(append(l.unwritten, line...), '\n') })
}

// close waits until all is written, but not for a reader who has stopped reading.
func (l *serverLog) close() {
	l.change(func() { l.closed = true })
	select {
	case <-l.flushed:
	case <-time.After(logFlushTimeout):
	}
}

func (l *serverLog) change(apply func()) {
	l.mu.Lock()
	apply()
	l.mu.Unlock()
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *serverLog) writeUntilClosed() {
	defer close(l.flushed)
	for closed := false; !closed; {
		<-l.wake
		l.mu.Lock()
		lines, dropped := l.unwritten, l.dropped
		l.unwritten, l.dropped, closed = nil, 0, l.closed
		l.mu.Unlock()
		if dropped > 0 {
			const format = "warning: the log skips %s here, because it was not read fast enough\n"
			lines = fmt.Appendf(lines, format, text.Count(dropped, "call"))
		}
		if len(lines) > 0 {
			_, _ = l.out.Write(lines) // there is nowhere to report that the log cannot be written
		}
	}
}
