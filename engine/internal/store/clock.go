package store

import (
	"time"

	"github.com/indexq/indexq/engine/queue"
)

// A manual clock starts at a fixed reading so that runs repeat.
var manualStart = queue.Time(time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC).UnixNano())

// clock is manual when wall is nil. Only an undone advance turns it back.
type clock struct {
	wall    func() time.Time
	reading queue.Time
	skew    time.Duration // how far it runs ahead of the wall
}

// wallReading is coarse so that polls close together share a deadline.
func (c *clock) wallReading() queue.Time {
	return queue.Time(c.wall().Truncate(time.Millisecond).UnixNano())
}

func (c *clock) now() queue.Time {
	if c.wall != nil {
		c.reading = max(c.reading, c.wallReading().Add(c.skew))
	}
	return c.reading
}

// resume continues from a stored reading, even one that is ahead of the wall.
func (c *clock) resume(reading queue.Time, skew time.Duration) {
	c.reading, c.skew = reading, skew
	if c.wall != nil {
		c.skew = max(skew, reading.Sub(c.wallReading()))
	}
}

func (c *clock) skewAfter(shift time.Duration) time.Duration {
	if c.wall == nil {
		return c.skew
	}
	return c.skew + shift
}

func (c *clock) shift(d time.Duration) { c.reading, c.skew = c.reading.Add(d), c.skewAfter(d) }

// savedClock is how far the wall clock had run on after call seq.
type savedClock struct {
	seq     uint64
	reading queue.Time
}

func (r reader) savedClock() (saved savedClock) {
	if record, found := r.get(newKey(spaceClock)); found {
		saved = decode(r, record, (*codec).savedClock)
	}
	return saved
}

func encodeSavedClock(seq uint64, reading queue.Time) []byte {
	var c codec
	c.savedClock(&savedClock{seq, reading})
	return c.buf
}
