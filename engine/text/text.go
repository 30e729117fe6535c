// Package text turns users' strings and durations into text that is safe to
// print and to save, and back.
package text

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Safe writes whatever a terminal might obey as a Go escape.
func Safe(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unprintable) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError || unprintable(r) {
			out.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

func unprintable(r rune) bool { return !strconv.IsPrint(r) }

// Word returns s as one word of the command language, quoted if need be.
func Word(s string) string {
	if s == "" || s[0] == '#' || strings.ContainsAny(s, ` "=`) || Safe(s) != s {
		return strconv.Quote(s)
	}
	return s
}

// Brief is Word for a sentence: a long word loses its middle.
func Brief(s string) string {
	const head, tail = 24, 20
	if runes := []rune(s); len(runes) > head+tail+1 {
		s = string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
	}
	return Word(s)
}

// List joins the first few of total words.
func List(words []string, total int) string {
	shown := make([]string, min(len(words), 3))
	for i := range shown {
		shown[i] = Brief(words[i])
	}
	if total > len(shown) {
		return fmt.Sprintf("%s and %s more", strings.Join(shown, ", "), Number(total-len(shown)))
	}
	return strings.Join(shown, ", ")
}

// Number groups the digits of a count by thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Count returns "1 item" or "2 items".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Open opens a path, where - is standard input, and says what errors should call it.
func Open(path string) (file io.ReadCloser, name string, err error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), "standard input", nil
	}
	file, err = os.Open(path)
	return file, path, err
}

// Decode reads a file as editors save it: UTF-8, or UTF-16 after a byte order mark.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, encodings.BOMOverride(transform.Nop))
}

// WriteJSON writes v on one line. It also escapes the control characters that
// JSON allows and terminals obey.
func WriteJSON[T any](w io.Writer, v T) error {
	var line, safe bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	for _, r := range line.String() {
		if r != '\n' && unicode.IsControl(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := safe.WriteTo(w)
	return err
}
