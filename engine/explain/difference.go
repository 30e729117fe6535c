package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/text"
)

// Difference is how an item differs between two moments.
type Difference uint8

// The differences, the most serious first.
const (
	Removed Difference = iota
	Added
	Changed
	Relabelled
)

func (d Difference) String() string {
	return [...]string{"removed", "added", "changed", "relabelled"}[d]
}

// Shows reports whether a change is of this kind. One may be both changed and relabelled.
func (d Difference) Shows(c engine.Change) bool {
	before, after := c.Before, c.After
	switch {
	case !before.Exists():
		return d == Added
	case !after.Exists():
		return d == Removed
	case d == Relabelled:
		return before.Queue != after.Queue
	}
	before.Queue = after.Queue
	return d == Changed && !before.Same(after)
}

// Fields names what differs in an item besides its label and status, as in " (version, hash)".
func Fields(c engine.Change) string {
	before, after := c.Before, c.After
	var names []string
	for _, field := range []struct {
		name    string
		differs bool
	}{
		{"version", before.Version != after.Version},
		{"hash", before.Hashes != after.Hashes},
		{"payload", before.Payload != after.Payload},
		{"container", before.Container != after.Container},
		{"document", before.Digest != after.Digest},
		{"errors", before.Failures != after.Failures || before.ProcessingError != after.ProcessingError},
		{"deadline", before.Until != after.Until},
		{"place in line", before.Place != after.Place},
	} {
		if field.differs {
			names = append(names, field.name)
		}
	}
	return when(len(names) > 0, " (%s)", strings.Join(names, ", "))
}

// DocumentChanges has a line for each field in which the item's document differs, as in "acl.readers: a → a, b".
func DocumentChanges(v *engine.View, c engine.Change) (lines []string, err error) {
	before, err := v.ReadDocument(c.Before)
	if err != nil {
		return nil, err
	}
	after, err := v.ReadDocument(c.After)
	if err != nil {
		return nil, err
	}
	for _, field := range cloudsearch.Diff(before.Fields(), after.Fields()) {
		lines = append(lines, fmt.Sprintf("%s: %s → %s", text.Safe(field.Path), values(field.Before), values(field.After)))
	}
	return lines, nil
}

func values(list []string) string { return cmp.Or(text.List(list, len(list)), "none") }
