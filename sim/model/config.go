// Package model is the simulator. It runs model connectors against the real engine, on a virtual clock. One
// seed decides everything.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
)

// Source is the data source of a simulation.
const Source = "demo"

// Faults is a set of the kinds of fault that the simulator brings about.
type Faults uint8

const (
	crashes Faults = 1 << iota
	outages
	brokenListings
	lostAnswers
	failedProcessing
	allFaults Faults = 1<<iota - 1
)

func (f Faults) String() string {
	if f == allFaults {
		return "all"
	}
	var words []string
	for bit, word := range []string{"crash", "outage", "listing", "lost-answer", "processing"} {
		if f&(1<<bit) != 0 {
			words = append(words, word)
		}
	}
	return cmp.Or(strings.Join(words, ","), "none")
}

// FaultChoices lists all faults, none, and each one alone.
func FaultChoices() []Faults {
	return []Faults{allFaults, 0, crashes, outages, brokenListings, lostAnswers, failedProcessing}
}

// ParseFaults reads all, none, or names with commas between.
func ParseFaults(list string) (faults Faults, err error) {
	for word := range strings.SplitSeq(list, ",") {
		chosen, err := text.Choose("fault", word, FaultChoices())
		if err != nil {
			return 0, err
		}
		faults |= chosen
	}
	return faults, nil
}

// Config describes a run. Start from DefaultConfig.
type Config struct {
	Seed     uint64
	Strategy Strategy
	Docs     int
	// Churn is the percentage of Docs that changes in an hour, though at least two documents do.
	Churn   float64
	Workers int
	// Duration is how long changes and faults go on. The connector then has time to catch up.
	Duration time.Duration
	// Interval lies between full traversals, and Incremental between the passes in between; 0 is none.
	Interval, Incremental time.Duration
	Quota                 int // calls a second; 0 is no limit
	Faults                Faults
	Bug                   doctor.Mistake // "" is none
}

// DefaultConfig is two days of a small repository, with every fault.
func DefaultConfig() Config {
	return Config{
		Seed:        1,
		Docs:        200,
		Churn:       2,
		Workers:     4,
		Duration:    48 * time.Hour,
		Interval:    4 * time.Hour,
		Incremental: 30 * time.Minute,
		Quota:       100,
		Faults:      allFaults,
	}
}

// Check says why a run cannot be made, or is nil.
func (c Config) Check() error {
	const year = 365 * 24 * time.Hour
	switch {
	case c.Docs < 1 || c.Docs > 1_000_000:
		return errors.New("docs must be between 1 and 1,000,000")
	case c.Workers < 1 || c.Workers > 64:
		return errors.New("workers must be between 1 and 64")
	case !(c.Churn >= 0 && c.Churn <= 100):
		return errors.New("churn must be between 0 and 100")
	case c.Interval < time.Minute || c.Interval > year || c.Duration < 0 || c.Duration > year:
		return errors.New("interval must be between 1m and 365d, and duration between 0 and 365d")
	case c.Incremental != 0 && c.Incremental < time.Minute:
		return errors.New("incremental must be 0, or at least 1m")
	case c.Quota < 0:
		return errors.New("quota may not be negative")
	case c.Strategy > Graph:
		return fmt.Errorf("there is no strategy with the number %d", uint8(c.Strategy))
	case c.Bug != "" && !AB.canMake(c.Bug):
		return errors.New("the simulated connectors cannot make that mistake")
	case c.Bug != "" && !c.Strategy.canMake(c.Bug):
		return fmt.Errorf("the strategy %s never makes the calls that %s needs; use the strategy ab", c.Strategy, c.Bug)
	}
	return nil
}
