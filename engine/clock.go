package engine

import "time"

// Time is a reading of the store's clock, in nanoseconds since 1970.
type Time int64

// Add returns the reading d later.
func (t Time) Add(d time.Duration) Time { return t + Time(d) }

// Sub returns the time from u to t.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }

// UTC converts the reading.
func (t Time) UTC() time.Time { return time.Unix(0, int64(t)).UTC() }

var (
	// A manual clock starts at a fixed reading so that runs repeat.
	manualStart = Time(time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC).UnixNano())
	// lastReading leaves room for the longest deadline before int64 overflows.
	lastReading = Time(time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC).UnixNano())
)

// clock is manual when wall is nil. Only an undone advance turns it back.
type clock struct {
	wall    func() time.Time
	reading Time
	skew    time.Duration // how far it runs ahead of the wall
}

// wallReading is coarse so that polls close together share a deadline.
func (c *clock) wallReading() Time {
	return Time(c.wall().Truncate(time.Millisecond).UnixNano())
}

func (c *clock) now() Time {
	if c.wall != nil {
		c.reading = max(c.reading, c.wallReading().Add(c.skew))
	}
	return c.reading
}

// resume continues from a stored reading, even one that is ahead of the wall.
func (c *clock) resume(reading Time, skew time.Duration) {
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
	reading Time
}
