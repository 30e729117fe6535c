// Package text turns users' strings and durations into text that is safe to
// print and to save, and back.
package text

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/hbollon/go-edlib"
)

// Safe replaces control characters and invalid bytes with Go escapes, so that a terminal prints them.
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
	if s == "" || s[0] == '#' || strings.ContainsAny(s, ` "=`) || Safe(s) != s || StartsWithOtherQuote(s) {
		return strconv.Quote(s)
	}
	return s
}

var plainShellWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellWord quotes a word for a POSIX shell, in a form that is safe to print. A line break stays as it is, since only
// so does every shell keep it. printf makes the other characters that a terminal would obey.
func ShellWord(word string) string {
	if plainShellWord.MatchString(word) {
		return word
	}
	var quoted strings.Builder
	for len(word) > 0 {
		_, size := utf8.DecodeRuneInString(word)
		character := word[:size]
		word = word[size:]
		switch {
		case character == "'":
			quoted.WriteString(`'\''`)
		case character == "\n" || Safe(character) == character:
			quoted.WriteString(character)
		default:
			quoted.WriteString(`'"$(printf '`)
			for _, b := range []byte(character) {
				fmt.Fprintf(&quoted, `\%03o`, b)
			}
			quoted.WriteString(`')"'`)
		}
	}
	return "'" + quoted.String() + "'"
}

// StartsWithOtherQuote reports whether s begins with a quotation mark that the command language takes as plain text.
func StartsWithOtherQuote(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return strings.ContainsRune("'‘’‚“”„«", first)
}

// Shorten replaces the middle of a long text with an ellipsis.
func Shorten(s string) string {
	const head, tail = 24, 20
	runes := []rune(s)
	if len(runes) <= head+tail+1 {
		return s
	}
	return string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
}

// Brief returns s as a word for a sentence: shortened, and quoted if need be.
func Brief(s string) string { return Word(Shorten(s)) }

// List joins the first three words, and says how many more the total has.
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

// WriteJSON writes v on one line, with a nil slice or map as an empty one. It also escapes the control characters that
// JSON allows and terminals obey.
func WriteJSON[T any](w io.Writer, v T) error {
	line, err := json.Marshal(v, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false),
		json.FormatNilSliceAsNull(false), json.FormatNilMapAsNull(false))
	if err != nil {
		return err
	}
	var safe bytes.Buffer
	for _, r := range string(line) {
		if unicode.IsControl(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err = fmt.Fprintln(w, &safe)
	return err
}

// Choose finds the choice that word names, in any letter case and with - for _.
// Its error suggests the nearest one.
func Choose[T any](kind, word string, choices []T) (chosen T, err error) {
	const longestWord = 40 // keeps the search for a suggestion quick
	wanted := normalize(word[:min(len(word), longestWord)])
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = strings.ToLower(fmt.Sprint(choice))
		if normalize(names[i]) == wanted {
			return choice, nil
		}
	}
	if suggestion := nearest(wanted, names); suggestion != "" {
		return chosen, fmt.Errorf("unknown %s %s; did you mean %s?", kind, Brief(word), suggestion)
	}
	const mostListed = 40
	if len(names) == 0 || len(names) > mostListed {
		return chosen, fmt.Errorf("unknown %s %s", kind, Brief(word))
	}
	return chosen, fmt.Errorf("unknown %s %s; choose from %s", kind, Brief(word), strings.Join(names, ", "))
}

func normalize(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "-") }

// nearest returns the name that wanted is most likely a misspelling or the beginning of, or "".
func nearest(wanted string, names []string) (found string) {
	limit := len(wanted)/2 + 2
	for _, name := range names {
		distance := edlib.OSADamerauLevenshteinDistance(wanted, normalize(name)) // a swap of neighbours is one edit
		if wanted != "" && strings.HasPrefix(normalize(name), wanted) {
			distance = 1
		}
		if distance < limit && distance < len(name) {
			found, limit = name, distance
		}
	}
	return found
}
