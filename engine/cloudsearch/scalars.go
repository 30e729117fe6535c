package cloudsearch

import (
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
func (d *decoder) scalar(target reflect.Value, raw jsontext.Value, limit int) error {
	text, isString := string(unquote(raw)), raw.Kind() == '"'
	switch {
	case target.Kind() == reflect.Bool:
		return setBool(target, text)
	case target.CanInt():
		return setInteger(target, text)
	case target.CanFloat():
		return setDouble(target, text)
	case d.field.names != nil && (isString || raw.Kind() == '0'):
		return d.setEnum(target, d.field, text)
	case !isString:
		return invalidValue("expected a string")
	case target.Kind() == reflect.Slice:
		return setBytes(target, text, limit)
	case target.Type() == reflect.TypeFor[Timestamp]() && text != "":
		return d.setTimestamp(target, text)
	case limit > 0 && len(text) > limit && utf8.RuneCountInString(text) > limit:
		return invalidValue("it has %d characters; the limit is %d", utf8.RuneCountInString(text), limit)
	}
	target.SetString(text)
	return nil
}

func setBool(target reflect.Value, text string) error {
	target.SetBool(strings.EqualFold(text, "true"))
	if !target.Bool() && !strings.EqualFold(text, "false") {
		return invalidValue("expected true or false")
	}
	return nil
}

// setInteger also takes 1e2 and 100.0, as proto3 does.
func setInteger(target reflect.Value, text string) error {
	const largestExact = 1 << 53
	f, err := strconv.ParseFloat(text, 64)
	if err == nil && strings.ContainsAny(text, ".eE") && math.Abs(f) < largestExact {
		text = strconv.FormatFloat(f, 'f', -1, 64)
	}
	bits := target.Type().Bits()
	n, err := strconv.ParseInt(text, 10, bits)
	if err != nil {
		return invalidValue("expected a whole number of %d bits", bits)
	}
	target.SetInt(n)
	return nil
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

func (d *decoder) setEnum(target reflect.Value, f *field, text string) error {
	for number, name := range f.names {
		if text == strconv.Itoa(number) {
			text = name
		}
	}
	switch {
	case text == f.names[0] && (strings.HasSuffix(text, "UNSPECIFIED") || text == "NOT_APPLICABLE" || text == "NO_ORDER"):
		text = ""
	case text == "" || slices.Contains(f.names, text):
	case d.tolerant:
		d.noteUnknown(f.name + "=" + text)
	default:
		return invalidValue("%.100q is not one of %s", text, strings.Join(f.names, ", "))
	}
	target.SetString(text)
	return nil
}

// setTimestamp writes a time as Google does (rule M5): in UTC, with 0, 3, 6 or 9 decimals.
func (d *decoder) setTimestamp(target reflect.Value, text string) error {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil || !DateOf(t).Valid() && !d.tolerant {
		return invalidValue("expected a time such as 2026-01-05T09:00:00Z, in the years 1 to 9999")
	}
	if DateOf(t).Valid() {
		text = t.UTC().Format("2006-01-02T15:04:05.000000000")
		for range 3 {
			text = strings.TrimSuffix(text, "000")
		}
		text = strings.TrimSuffix(text, ".") + "Z"
	}
	target.SetString(text)
	return nil
}

// setBytes takes base64 in either alphabet, padded or not. A + that a client left unescaped in a query arrives as a
// space; that stays an error.
func setBytes(target reflect.Value, text string, limit int) error {
	encoding := base64.RawStdEncoding
	if strings.Contains(text, "=") {
		encoding = base64.StdEncoding
	}
	decoded, err := encoding.DecodeString(strings.ReplaceAll(strings.ReplaceAll(text, "-", "+"), "_", "/"))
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

// Timestamp is a time in RFC 3339 form. Decode leaves it in Google's form.
type Timestamp string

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
