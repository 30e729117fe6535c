package engine

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
)

// A store of format 1 becomes one of format 2 in three steps. Each is atomic,
// and Open does those that are still to do: the marker file is replaced, one
// batch moves the checkpoints, and one saves the catalog.
//
// Items and journal records are not rewritten. Each says which format it has,
// and format1.go converts the old ones as they are read, so the size of the
// store does not matter.

// spaceFormat1Checkpoint held source, name → value.
const spaceFormat1Checkpoint = 'v'

// upgradeMarker is the first step, so that an older indexq never meets a record that it cannot read.
func upgradeMarker(f *folder, options *pebble.Options) error {
	if f.marker.version == formatVersion {
		return nil
	}
	if err := checkFormat1Logs(f, options); err != nil {
		return err
	}
	return f.changeMarker(func(m *marker) { m.version = formatVersion })
}

// moveFormat1Checkpoints moves the checkpoints of format 1, if there are any, to their name spaces.
func (e *Engine) moveFormat1Checkpoints() error {
	b := newBatch(e.db)
	err := eachKey(e.db, newKey(spaceFormat1Checkpoint), func(k, value []byte) error {
		source, name := splitKey(k)
		b.set(namedKey(format1Key(source, name, string(value))), value)
		b.unset(k)
		return nil
	})
	if err != nil {
		return err
	}
	return b.finish()
}

// format1Key says where a checkpoint of format 1 belongs. Three names served
// indexq itself. A value that it would not have put there stays the user's.
func format1Key(source, name, value string) NamedKey {
	switch {
	case name == "schema" && strings.HasPrefix(strings.TrimSpace(value), "{") && json.Valid([]byte(value)):
		return NamedKey{Kind: NamedSchema, Scope: source}
	case name == "traversal" && slices.Contains([]string{"A", "B"}, strings.TrimSuffix(value, " under way")),
		name == "repository" && value == "folder":
		return NamedKey{NamedTraversal, source, name}
	}
	return NamedKey{NamedCheckpoint, source, name}
}

// adoptFormat1Catalog saves the catalog as of the newest call. Format 1 saved it
// with every batch, so it also counts the parts of a call that was cut short.
func (e *Engine) adoptFormat1Catalog() error {
	err := e.eachUnfinishedPart(func(_ key, changes []Change) error {
		for _, change := range slices.Backward(changes) {
			if err := e.recount(&change.After, &change.Before, false); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return e.saveCatalog()
}
