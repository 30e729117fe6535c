package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// A snippet has about this many bytes of text before its first match, and after the start of that match.
const bytesBeforeMatch, bytesFromMatch = 60, 160

// snippet quotes the first of the texts that holds a word of the query or, if none does, the first that is not blank.
func (t terms) snippet(texts []string) cloudsearch.Snippet {
	chosen := slices.IndexFunc(texts, func(text string) bool { return t.firstWordIn(text) >= 0 })
	if chosen < 0 {
		chosen = max(0, slices.IndexFunc(texts, func(text string) bool { return strings.TrimSpace(text) != "" }))
	}
	text := strings.Join(strings.Fields(texts[chosen]), " ")
	snippet := cloudsearch.Snippet{Snippet: excerpt(text, max(0, t.firstWordIn(text)))}
	for offset, word := range words(snippet.Snippet) {
		if t.hasWord(word) {
			start := utf8.RuneCountInString(snippet.Snippet[:offset])
			end := start + utf8.RuneCountInString(word)
			snippet.MatchRanges = append(snippet.MatchRanges, cloudsearch.MatchRange{Start: int32(start), End: int32(end)})
		}
	}
	return snippet
}

// excerpt returns the part of text round an offset. It cuts at spaces where it can.
func excerpt(text string, offset int) string {
	before, after := text[:offset], text[offset:]
	if len(before) > bytesBeforeMatch {
		_, before, _ = strings.Cut(before[len(before)-bytesBeforeMatch:], " ")
	}
	if len(after) > bytesFromMatch {
		after = after[:bytesFromMatch]
		if space := strings.LastIndexByte(after, ' '); space > 0 {
			after = after[:space]
		}
	}
	return strings.ToValidUTF8(before+after, "")
}
