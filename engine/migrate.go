package engine

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
)

// A store of format 1 becomes one of format 2 in two steps, each atomic: its
// marker file is replaced, and one batch moves its checkpoints. Items and
// journal records are not rewritten. Each says which format it has, and the old
// ones are converted as they are read, so the size of the store does not matter.

// recordTag begins the items, entries and parts of format 2. Those of format 1
// began with a true flag, a call's number or a count of changes, never with 0.
const recordTag = 0

// spaceFormat1Checkpoint held source, name → value.
const spaceFormat1Checkpoint = 'v'

// recordReader reads an item, an entry or a part of either format.
func recordReader(buf []byte) *codec {
	if len(buf) > 0 && buf[0] == recordTag {
		return reader(buf[1:])
	}
	return &codec{buf: buf, reading: true, format1: true}
}

// migrate moves the checkpoints of format 1, if there are any, to their name spaces.
func migrate(db *pebble.DB) error {
	batch := db.NewBatch()
	err := eachKey(db, newKey(spaceFormat1Checkpoint), func(k, value []byte) error {
		source, name := splitKey(k)
		return cmp.Or(batch.Set(namedKey(format1Key(source, name, string(value))), value, nil), batch.Delete(k, nil))
	})
	if err == nil && !batch.Empty() {
		// The migration is repeated if this batch is lost, and no later one outlives it.
		err = db.Apply(batch, pebble.NoSync)
	}
	return cmp.Or(err, batch.Close())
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

// finishFormat1Entry reads the checkpoints that end an entry of format 1, and converts the entry.
func (c *codec) finishFormat1Entry(e *Entry) {
	var checkpoints []CheckpointChange
	list(c, &checkpoints, func(change *CheckpointChange) {
		c.text(&change.Source)
		c.text(&change.Name)
		c.text(&change.Before)
		c.textLike(&change.After, e.Call.Payload)
	})
	for _, change := range checkpoints {
		e.Named = append(e.Named, convertFormat1Checkpoint(change)...)
	}
	call := &e.Call
	switch {
	case call.Op != OpCheckpoint:
	case call.Wire != nil:
		call.Op, call.ID = OpSchema, ""
	case len(e.Named) == 1:
		converted := e.Named[0].Key.Call(call.Payload)
		call.Op, call.ID = converted.Op, converted.ID
	}
	if call.Wire != nil {
		convertFormat1Wire(e)
	}
}

func convertFormat1Checkpoint(c CheckpointChange) []NamedChange {
	from := format1Key(c.Source, c.Name, cmp.Or(c.Before, c.After))
	to := format1Key(c.Source, c.Name, cmp.Or(c.After, c.Before))
	if from == to {
		return []NamedChange{{Key: to, Before: c.Before, After: c.After}}
	}
	return []NamedChange{{Key: from, Before: c.Before}, {Key: to, After: c.After}}
}

// convertFormat1Wire recovers the facts that format 1 kept only as text.
func convertFormat1Wire(e *Entry) {
	wire := e.Call.Wire
	for note := range strings.SplitSeq(wire.Note, ", ") {
		if fault, isFault := strings.CutPrefix(note, "fault "); isFault {
			wire.Fault = fault
		}
		wire.Held = wire.Held || note == "held"
		wire.Dropped = wire.Dropped || note == "fault drop"
	}
	wire.Injected = wire.Note != "" && e.Call.Refuse != nil
	if e.Call.Op == OpSweep && wire.Answer == "unfinished" {
		// For how long was not stored. The operation ended with the process at the latest.
		wire.UnfinishedUntil = e.At + 1
	}
}
