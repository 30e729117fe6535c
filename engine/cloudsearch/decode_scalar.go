package cloudsearch

import (
	"bytes"
	"encoding/base64"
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
		target.SetString(string(TimestampOf(t)))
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
