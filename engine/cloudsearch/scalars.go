package cloudsearch

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Int64 is a 64-bit integer, which proto3's JSON writes as a string.
type Int64 int64

// MarshalText implements encoding.TextMarshaler.
func (n Int64) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(n), 10), nil }

// UnmarshalText lets encoding/json read what MarshalText writes.
func (n *Int64) UnmarshalText(text []byte) error {
	value, err := strconv.ParseInt(string(text), 10, 64)
	*n = Int64(value)
	return err
}

// Double is a floating-point number. proto3's JSON writes those that are not finite as strings.
type Double float64

// MarshalJSON implements json.Marshaler.
func (d Double) MarshalJSON() ([]byte, error) {
	switch f := float64(d); {
	case math.IsNaN(f):
		return []byte(`"NaN"`), nil
	case math.IsInf(f, 1):
		return []byte(`"Infinity"`), nil
	case math.IsInf(f, -1):
		return []byte(`"-Infinity"`), nil
	default:
		return json.Marshal(f)
	}
}

// Timestamp is a time in RFC 3339 form. Decode leaves it in the form that TimestampOf writes.
type Timestamp string

// TimestampOf writes a time as Google does (rule M5): in UTC, with 0, 3, 6 or 9 decimals.
func TimestampOf(t time.Time) Timestamp {
	written := t.UTC().Format("2006-01-02T15:04:05.000000000")
	for range 3 {
		written = strings.TrimSuffix(written, "000")
	}
	return Timestamp(strings.TrimSuffix(written, ".") + "Z")
}

// Date is a day of the calendar.
type Date struct {
	Year  int32 `json:"year,omitempty"`
	Month int32 `json:"month,omitempty"`
	Day   int32 `json:"day,omitempty"`
}

// The years that a Date or a Timestamp may have.
const firstYear, lastYear = 1, 9999

// DateOf returns the day, in UTC, on which a time falls.
func DateOf(t time.Time) Date {
	year, month, day := t.UTC().Date()
	return Date{Year: int32(year), Month: int32(month), Day: int32(day)}
}

// Time returns the start of the day in UTC.
func (d Date) Time() time.Time {
	return time.Date(int(d.Year), time.Month(d.Month), int(d.Day), 0, 0, 0, 0, time.UTC)
}

// Valid reports whether the calendar has this day, in the years 1 to 9999.
func (d Date) Valid() bool { return d.Year >= firstYear && d.Year <= lastYear && DateOf(d.Time()) == d }

func (d Date) String() string { return fmt.Sprintf("%04d-%02d-%02d", d.Year, d.Month, d.Day) }

// Marshal returns the JSON of a message of this package.
func Marshal[T any](message T) []byte {
	encoded, err := json.Marshal(message)
	if err != nil {
		panic(err) // every message can be encoded
	}
	return encoded
}
