package repo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Word is a word that is used for one thing only, such as zq0012a: for a name, or for one part of one revision of a
// text. Whoever finds it in an index knows which file that is, and whether it is current. It has only lower-case
// letters and digits, so it survives escaping and the stripping of markup. Its last letter is its Place, which also
// tells a whole word from one that was cut in two.
type Word string

// Place says where a word stands.
type Place byte

// The places.
const (
	InName      Place = 'n'
	InFolder    Place = 'f'
	AtStart     Place = 'a'
	InMiddle    Place = 'm'
	AtEnd       Place = 'e'
	BeyondASCII Place = 'u' // in the text, and followed by beyondASCII
)

const (
	wordPrefix = "zq"
	// beyondASCII has letters of two and of three bytes, which no normalization changes.
	beyondASCII = "øж文"
)

func newWord(serial int, place Place) Word {
	return Word(fmt.Sprintf("%s%04d%c", wordPrefix, serial, place))
}

// Place returns where the word stands.
func (w Word) Place() Place { return Place(w[len(w)-1]) }

// InText reports whether the word is part of a text, and not of a path.
func (w Word) InText() bool { return w.Place() != InName && w.Place() != InFolder }

var afterWordPrefix = regexp.MustCompile(`^\d{4,}([nfame]|u` + beyondASCII + `)`)

// AppendWords appends the words in s, in any letter case, that the list does not have yet.
func AppendWords(words []Word, s string) []Word {
	_, rest, found := strings.Cut(strings.ToLower(s), wordPrefix)
	for ; found; _, rest, found = strings.Cut(rest, wordPrefix) {
		const longest = 32
		match := afterWordPrefix.FindString(rest[:min(len(rest), longest)])
		word := Word(wordPrefix + strings.TrimSuffix(match, beyondASCII))
		if match != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// line holds a word three times, so that one stays whole where a connector cuts a text into items.
func (w Word) line() string {
	written := string(w)
	if w.Place() == BeyondASCII {
		written += beyondASCII
	}
	return fmt.Sprintf("Note %[1]s is about %[1]s and nothing but %[1]s here.\n", written)
}
