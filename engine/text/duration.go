package text

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseDuration reads Go's durations, and also days: 90s, 4h, 7d, 1d12h. It refuses a sign.
func ParseDuration(s string) (time.Duration, error) {
	days, rest, hasDays := strings.Cut(strings.ToLower(s), "d")
	if !hasDays {
		days, rest = "0", days
	}
	// Go has no unit for days, so they are read as hours and multiplied.
	daysAsHours, daysErr := time.ParseDuration(days + "h")
	remainder, restErr := time.ParseDuration(cmp.Or(rest, "0"))
	wellFormed := s != "" && !strings.ContainsAny(s, "+-") && strings.Trim(days, "0123456789.") == ""
	if daysErr != nil || restErr != nil || !wellFormed || daysAsHours > (math.MaxInt64-remainder)/24 {
		return 0, fmt.Errorf("%s is not a duration such as 90s, 4h or 7d", Brief(s))
	}
	return 24*daysAsHours + remainder, nil
}

var largeUnits = []struct {
	size time.Duration
	name string
}{{day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}}

// Duration writes d exactly, as ParseDuration reads it.
func Duration(d time.Duration) string {
	var out string
	for _, unit := range largeUnits {
		if d >= unit.size {
			out += fmt.Sprint(int64(d/unit.size), unit.name)
			d %= unit.size
		}
	}
	if d != 0 || out == "" {
		out += d.String()
	}
	return out
}

// Rough writes the two largest units of d.
func Rough(d time.Duration) string {
	switch {
	case d >= day:
		return Duration(d.Truncate(time.Hour))
	case d >= time.Hour:
		return Duration(d.Truncate(time.Minute))
	}
	return Duration(max(0, d).Truncate(time.Second))
}
