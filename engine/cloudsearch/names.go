package cloudsearch

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// An item's id has up to three spellings, and this file is the only place that converts between them.
//
//   - The stored id is what the engine keeps: the id as its first call gave it.
//   - The wire id is the last segment of the item's name. It is the stored id with each slash written as %2F.
//   - The display id is the id as the user knows it. Google's Connector SDK percent-escapes ids, so the file
//     "docs/a b" is stored as "docs%2Fa%20b"; its display id is "docs/a b" again.

// MaxNameLength is the most characters that an item's full name may have.
const MaxNameLength = 1536

const escapedSlash = "%2F"

// WireID returns a stored id as one segment of a name.
func WireID(id string) string { return strings.ReplaceAll(id, "/", escapedSlash) }

// SlashedID returns the other stored id that a wire id may stand for: the one with slashes. If both are stored, the
// one that is spelled like the wire id wins.
func SlashedID(wireID string) string { return strings.ReplaceAll(wireID, escapedSlash, "/") }

// ItemName returns the full name of an item.
func ItemName(source, id string) string { return "datasources/" + source + "/items/" + WireID(id) }

// SplitName takes an item's full name apart. It reports false for anything else.
func SplitName(name string) (source, wireID string, ok bool) {
	rest, hasPrefix := strings.CutPrefix(name, "datasources/")
	source, rest, _ = strings.Cut(rest, "/")
	wireID, hasItems := strings.CutPrefix(rest, "items/")
	return source, wireID, hasPrefix && hasItems
}

var escapedSlashKeeper = strings.NewReplacer("%2F", "%252F", "%2f", "%252f")

// DecodePathSegment returns the wire id in a segment of a URL's path. It decodes once, and leaves an escaped slash
// escaped, because some clients escape a name again for the URL and others send it as it is.
func DecodePathSegment(segment string) string {
	if !strings.Contains(segment, "%") {
		return segment
	}
	decoded, err := url.PathUnescape(escapedSlashKeeper.Replace(segment))
	if err != nil {
		return segment
	}
	return decoded
}

// DisplayID undoes the percent-escapes in an id. An id that is not escaped text, such as "100%", stays as it is.
// The result may hold control characters: make it safe before printing it.
func DisplayID(id string) string {
	decoded, err := url.PathUnescape(id)
	if err != nil || !utf8.ValidString(decoded) {
		return SlashedID(id)
	}
	return decoded
}

// SameID reports whether two ids are spellings of one id.
func SameID(a, b string) bool {
	shownA, shownB := DisplayID(a), DisplayID(b)
	return shownA == shownB || shownA == b || a == shownB
}

// The punctuation that common clients leave unescaped in an id.
var unescapedPunctuation = []string{
	"-._~!$'()*,;&=@:+", // the Connector SDK
	"-._~$&+=:@",        // Go's url.PathEscape
	"-._~",              // Python's quote with safe=""
	"-._~!'()*",         // JavaScript's encodeURIComponent
}

// Spellings lists the stored ids that a user may mean by id, the likeliest first: id itself, its forms on the wire,
// its display id, and what common clients make of it. Use it to look up an id; use SameID to compare two.
func Spellings(id string) []string {
	spellings := []string{id}
	add := func(spelling string) {
		if !slices.Contains(spellings, spelling) {
			spellings = append(spellings, spelling)
		}
	}
	add(WireID(id))
	add(SlashedID(id))
	add(DisplayID(id))
	for _, plain := range []string{id, DisplayID(id)} {
		for _, punctuation := range unescapedPunctuation {
			add(percentEscape(plain, lettersAndDigits+punctuation))
		}
	}
	return spellings
}

const lettersAndDigits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func percentEscape(id, kept string) string {
	var escaped []byte
	for _, b := range []byte(id) {
		if strings.IndexByte(kept, b) >= 0 {
			escaped = append(escaped, b)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		}
	}
	return string(escaped)
}
