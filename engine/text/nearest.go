package text

import (
	"fmt"
	"strings"
)

// Choose finds the choice that word names, in any letter case and with - for _.
// Its error suggests the nearest one.
func Choose[T any](kind, word string, choices []T) (chosen T, err error) {
	plain := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "_", "-") }
	const longest = 40 // keeps the search for a suggestion quick
	wanted := plain(word[:min(len(word), longest)])
	names, nearest, best := make([]string, len(choices)), "", len(wanted)/2+2
	for i, choice := range choices {
		names[i] = strings.ToLower(fmt.Sprint(choice))
		if plain(names[i]) == wanted {
			return choice, nil
		}
		distance := editDistance(wanted, plain(names[i]))
		if wanted != "" && strings.HasPrefix(plain(names[i]), wanted) {
			distance = 1
		}
		if distance < best && distance < len(names[i]) {
			nearest, best = names[i], distance
		}
	}
	switch {
	case nearest != "":
		err = fmt.Errorf("unknown %s %s; did you mean %s?", kind, Brief(word), nearest)
	case len(names) == 0 || len(names) > 16:
		err = fmt.Errorf("unknown %s %s", kind, Brief(word))
	default:
		err = fmt.Errorf("unknown %s %s; choose from %s", kind, Brief(word), strings.Join(names, ", "))
	}
	return chosen, err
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
