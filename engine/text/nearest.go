package text

import (
	"fmt"
	"strings"

	"github.com/hbollon/go-edlib"
)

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
	const mostListed = 16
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
