package text

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseDuration reads Go's durations and days: 90s, 4h, 7d, 1d12h.
func ParseDuration(s string) (time.Duration, error) {
	days, rest, found := strings.Cut(strings.ToLower(s), "d")
	if !found {
		days, rest = "0", days
	}
	hours, dayErr := time.ParseDuration(days + "h")
	d, err := time.ParseDuration(cmp.Or(rest, "0"))
	if dayErr != nil || err != nil || s == "" || strings.ContainsAny(s, "+-") || strings.Trim(days, "0123456789.") != "" ||
		hours > (math.MaxInt64-d)/24 {
		return 0, fmt.Errorf("%s is not a duration such as 90s, 4h or 7d", Brief(s))
	}
	return 24*hours + d, nil
}

// Duration writes d exactly, as ParseDuration reads it.
func Duration(d time.Duration) string {
	var out string
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if d >= unit.size {
			out, d = out+fmt.Sprint(int64(d/unit.size), unit.name), d%unit.size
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
