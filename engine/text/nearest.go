package text

import (
	"fmt"
	"strings"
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
		distance := editDistance(wanted, normalize(name))
		if wanted != "" && strings.HasPrefix(normalize(name), wanted) {
			distance = 1
		}
		if distance < limit && distance < len(name) {
			found, limit = name, distance
		}
	}
	return found
}

// editDistance counts a swap of neighbours as one edit, as typists make it.
func editDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + d[i-2][j-2]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}
