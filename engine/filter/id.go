package filter

import (
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// An id matches as the user knows it, and as a client has escaped it.

func matchesID(pattern, id string) bool { return anySpelling(pattern, id, matchesPieces) }

// searchID looks for a word anywhere in an id, in any letter case.
func searchID(word, id string) bool {
	return anySpelling("*"+word+"*", id, func(pieces []string, id string) bool {
		lower := make([]string, len(pieces))
		for i, piece := range pieces {
			lower[i] = strings.ToLower(piece)
		}
		return matchesPieces(lower, strings.ToLower(id))
	})
}

// anySpelling tries a pattern and an id as they are and decoded. The pattern is split at its stars before it is
// decoded, so %2A is a plain star.
func anySpelling(pattern, id string, match func(pieces []string, id string) bool) bool {
	pieces := strings.Split(pattern, "*")
	if match(pieces, id) {
		return true
	}
	if !strings.Contains(pattern, "%") && !strings.Contains(id, "%") {
		return false
	}
	decoded := cloudsearch.DisplayID(id)
	if match(pieces, decoded) || match(pieces, cloudsearch.SlashedID(id)) {
		return true
	}
	for i, piece := range pieces {
		pieces[i] = cloudsearch.DisplayID(piece)
	}
	return match(pieces, decoded) || match(pieces, id)
}

// matchesPieces reports whether s is the pieces in order, with any text between them.
func matchesPieces(pieces []string, s string) bool {
	if len(pieces) == 1 {
		return s == pieces[0]
	}
	s, found := strings.CutPrefix(s, pieces[0])
	if !found {
		return false
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		_, s, found = strings.Cut(s, piece)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(s, pieces[len(pieces)-1])
}
