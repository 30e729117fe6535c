package transfer

import (
	"io"
	"time"

	"github.com/indexq/indexq/engine/queue"
)

// The tests are outside the package, because they use the server, which imports it.

const PullAttempts = pullAttempts

var Request = Pull.request

// WithPauses returns a Pull that reports each pause, and does not wait.
func (p Pull) WithPauses(report func(time.Duration)) Pull {
	p.after = func(d time.Duration) <-chan time.Time {
		report(d)
		return time.After(0)
	}
	return p
}

// CountRecords reads a stream with a lower limit on the size of a record.
func CountRecords(stream io.Reader, limit int) (int, error) {
	reader := newRecordReader(func(queue.Record) bool { return true })
	reader.maxRecord = limit
	err := reader.read(stream)
	return reader.records, err
}
