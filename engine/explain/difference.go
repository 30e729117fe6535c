package explain

import (
	"strings"

	"github.com/indexq/indexq/engine"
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
