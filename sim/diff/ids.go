package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// slips are the ways in which two ids that are meant to be one come to differ. The ids stay different items, but
// the cause of a difference names the other one.
var slips = []struct {
	description string
	remove      func(id string) string
}{
	{"git's quoting (list with git -c core.quotePath=false)", unquoteGitPath},
	{"a layer of percent-escapes", unescapeFully},
	{"its Unicode normalization", norm.NFC.String},
	{"letter case", strings.ToLower},
	{"the direction of its slashes", func(id string) string { return strings.ReplaceAll(id, `\`, "/") }},
	{"a space in place of a plus sign", func(id string) string { return strings.ReplaceAll(id, "+", " ") }},
	{"spaces around it", strings.TrimSpace},
	{"a slash at its start or end", func(id string) string { return strings.Trim(strings.TrimPrefix(id, "./"), "/") }},
	{"zeros at its start", trimLeadingZeros},
}

// unquoteGitPath undoes the octal escapes in which git writes letters outside ASCII. A listing's reader has taken off
// the quotes around such a path. One from Windows, such as docs\3001, gives no valid text, and stays.
func unquoteGitPath(id string) string {
	if strings.Contains(id, `\3`) {
		if path, err := strconv.Unquote(`"` + strings.Trim(id, `"`) + `"`); err == nil && utf8.ValidString(path) {
			return path
		}
	}
	return id
}

// trimLeadingZeros does to an id that is a number what a spreadsheet does.
func trimLeadingZeros(id string) string {
	if !strings.HasPrefix(id, "0") || strings.Trim(id, "0123456789") != "" {
		return id
	}
	return cmp.Or(strings.TrimLeft(id, "0"), "0")
}

// unescapeFully removes every layer of escapes. One would not do: the file "50%25" is the item "50%2525".
func unescapeFully(id string) string {
	for {
		decoded := cloudsearch.DisplayID(id)
		if decoded == id {
			return id
		}
		id = decoded
	}
}

// groupKey is the same for the spellings of an id, and for ids that differ from it only by slips.
func groupKey(id string) string {
	for _, slip := range slips {
		id = slip.remove(id)
	}
	return id
}

// describeSlips says how two different ids with one groupKey differ.
func describeSlips(a, b string) string {
	a, b = cloudsearch.DisplayID(a), cloudsearch.DisplayID(b)
	var needed []string
	for kept, slip := range slips {
		restA, restB := a, b
		for i, other := range slips {
			if i != kept {
				restA, restB = other.remove(restA), other.remove(restB)
			}
		}
		if restA != restB {
			needed = append(needed, slip.description)
		}
	}
	if len(needed) == 0 {
		return "how it is written"
	}
	return strings.Join(needed, " and ")
}

// positionOf returns where the index has the item that the truth lists, or -1.
func positionOf(index []Entry, listed Entry) int {
	find := func(id string) int {
		return slices.IndexFunc(index, func(e Entry) bool { return e.ID == id || cloudsearch.SameID(e.ID, id) })
	}
	if position := find(listed.ID); position >= 0 {
		return position
	}
	return find(listed.unpaddedID())
}

func (e Entry) unpaddedID() string {
	if e.mayBePadded {
		return strings.TrimSpace(e.ID)
	}
	return e.ID
}

// similarID returns the id of an entry that is not the same item, or "".
func similarID(group []Entry, id string) string {
	for _, e := range group {
		if other := e.unpaddedID(); !cloudsearch.SameID(other, id) {
			return other
		}
	}
	return ""
}
