package cloudsearch

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// scalar stores a JSON value that is neither a message nor a list. A limit of 0 means none.
func (d *decoder) scalar(target reflect.Value, s *shape, raw jsontext.Value, limit int) error {
	text := d.text(raw)
	switch s.kind {
	case boolShape:
		return setBool(target, text)
	case integerShape:
		return setInteger(target, string(text))
	case doubleShape:
		return setDouble(target, string(text))
	case enumShape:
		if raw.Kind() == '"' || raw.Kind() == '0' {
			return d.setEnum(target, s.names, text)
		}
	}
	if raw.Kind() != '"' {
		return invalidValue("expected a string")
	}
	switch s.kind {
	case bytesShape:
		return setBytes(target, text, limit)
	case timestampShape:
		return d.setTimestamp(target, string(text))
	}
	if limit > 0 && len(text) > limit && utf8.RuneCount(text) > limit {
		return invalidValue("it has %d characters; the limit is %d", utf8.RuneCount(text), limit)
	}
	target.SetString(string(text))
	return nil
}

func setBool(target reflect.Value, text []byte) error {
	isTrue := bytes.EqualFold(text, []byte("true"))
	if !isTrue && !bytes.EqualFold(text, []byte("false")) {
		return invalidValue("expected true or false")
	}
	target.SetBool(isTrue)
	return nil
}

func setInteger(target reflect.Value, text string) error {
	bits := target.Type().Bits()
	n, err := strconv.ParseInt(plainNumber(text), 10, bits)
	if err != nil {
		return invalidValue("expected a whole number of %d bits", bits)
	}
	target.SetInt(n)
	return nil
}

// plainNumber writes out 1e2 and 100.0, which proto3 takes as integers.
func plainNumber(text string) string {
	const largestExact = 1 << 53
	if !strings.ContainsAny(text, ".eE") {
		return text
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.Abs(f) >= largestExact {
		return text
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// setDouble takes only proto3's spellings of the numbers that are not finite. Go knows more, such as "inf".
func setDouble(target reflect.Value, text string) error {
	f, err := strconv.ParseFloat(text, 64)
	isFinite := !math.IsNaN(f) && !math.IsInf(f, 0)
	if err != nil || !isFinite && text != "NaN" && text != "Infinity" && text != "-Infinity" {
		return invalidValue("expected a number")
	}
	target.SetFloat(f)
	return nil
}

func (d *decoder) setEnum(target reflect.Value, names []string, text []byte) error {
	number := slices.IndexFunc(names, func(name string) bool { return name == string(text) })
	if number < 0 {
		if n, err := strconv.Atoi(string(text)); err == nil && n < len(names) {
			number = n
		}
	}
	switch {
	case len(text) == 0 || number == 0 && meansNotSet(names[0]):
		target.SetString("")
	case number >= 0:
		target.SetString(names[number])
	case d.tolerant:
		d.noteUnknown(d.field.name + "=" + string(text))
		target.SetString(string(text))
	default:
		return invalidValue("%.100q is not one of %s", string(text), strings.Join(names, ", "))
	}
	return nil
}

func meansNotSet(name string) bool {
	return strings.HasSuffix(name, "UNSPECIFIED") || name == "NOT_APPLICABLE" || name == "NO_ORDER"
}

func (d *decoder) setTimestamp(target reflect.Value, text string) error {
	if text == "" {
		return nil
	}
	t, err := time.Parse(time.RFC3339, text)
	switch {
	case err == nil && DateOf(t).Valid():
		target.SetString(string(timestampOf(t)))
	case err == nil && d.tolerant:
		target.SetString(text)
	default:
		return invalidValue("expected a time such as 2026-01-05T09:00:00Z, in the years 1 to 9999")
	}
	return nil
}

// A + that a client left unescaped in a query arrives as a space; that stays an error.
var standardAlphabet = strings.NewReplacer("-", "+", "_", "/")

// setBytes takes base64 in either alphabet, padded or not.
func setBytes(target reflect.Value, text []byte, limit int) error {
	encoding := base64.RawStdEncoding
	if bytes.IndexByte(text, '=') >= 0 {
		encoding = base64.StdEncoding
	}
	decoded, err := encoding.AppendDecode(nil, text)
	if err != nil {
		decoded, err = encoding.DecodeString(standardAlphabet.Replace(string(text)))
	}
	if err != nil {
		return invalidValue("it is not base64")
	}
	if limit > 0 && len(decoded) > limit {
		return invalidValue("it has %d bytes; the limit is %d", len(decoded), limit)
	}
	target.SetBytes(decoded)
	return nil
}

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

// Timestamp is a time in RFC 3339 form. Decode leaves it in the form that timestampOf writes.
type Timestamp string

// timestampOf writes a time as Google does (rule M5): in UTC, with 0, 3, 6 or 9 decimals.
func timestampOf(t time.Time) Timestamp {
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
