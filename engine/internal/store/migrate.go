package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indexq/indexq/engine/queue"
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
func (s *Store) moveFormat1Checkpoints() error {
	b := newBatch(s.db)
	for k, value := range b.under(newKey(spaceFormat1Checkpoint)) {
		checkpoint := splitKey(k)
		b.set(namedKey(format1Key(checkpoint.Source, checkpoint.ID, string(value))), value)
		b.unset(k)
	}
	return b.finish()
}

// format1Key says where a checkpoint of format 1 belongs. Three names served
// indexq itself. A value that it would not have put there stays the user's.
func format1Key(source, name, value string) queue.NamedKey {
	switch {
	case name == "schema" && strings.HasPrefix(strings.TrimSpace(value), "{") && json.Valid([]byte(value)):
		return queue.NamedKey{Kind: queue.NamedSchema, Scope: source}
	case name == "traversal" && slices.Contains([]string{"A", "B"}, strings.TrimSuffix(value, " under way")),
		name == "repository" && value == "folder":
		return queue.NamedKey{Kind: queue.NamedTraversal, Scope: source, Name: name}
	}
	return queue.NamedKey{Kind: queue.NamedCheckpoint, Scope: source, Name: name}
}

// adoptFormat1Catalog saves the catalog as of the newest call. Format 1 saved it
// with every batch, so it also counts the parts of a call that was cut short.
func (s *Store) adoptFormat1Catalog() error {
	r := newReader(s.db)
	for _, record := range r.unfinishedParts(s.Seq()) {
		for _, change := range slices.Backward(decode(r, record, (*codec).partRecord)) {
			r.fail(s.catalog.replace(&change.After, &change.Before, false))
		}
	}
	if r.Err() != nil {
		return r.Err()
	}
	return s.saveCatalog()
}

// Format 1's marker did not list the logs, so their loss is inferred from what is left.

// checkFormat1Logs refuses a store of format 1 that has lost a log.
func checkFormat1Logs(f *folder, options *pebble.Options) (err error) {
	names, err := listFolder(f, f.dir)
	if err != nil {
		return err
	}
	options = options.Clone()
	options.ReadOnly = true
	db, err := pebble.Open(f.dir, options)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, db.Close()) }()
	r := newReader(db)
	if newestLog := highestFileNumber(names, "%d.log"); newestLog > 0 {
		r.checkFormat1Journal()
		ended, err := logHasEnded(f, newestLog)
		if err := cmp.Or(r.Err(), err); err != nil || !ended {
			return err
		}
	}
	return checkFormat1Closed(db, names)
}

// highestFileNumber looks among Pebble's files of one kind, and returns 0 if there is none.
func highestFileNumber(names []string, layout string) (highest uint64) {
	for _, name := range names {
		var number uint64
		if _, err := fmt.Sscanf(name+"\n", layout+"\n", &number); err == nil {
			highest = max(highest, number)
		}
	}
	return highest
}

func logName(number uint64) string { return fmt.Sprintf("%06d.log", number) }

// logHasEnded reports whether Pebble closed a log, as it does when it begins the next or closes the store.
func logHasEnded(f *folder, number uint64) (bool, error) {
	content, err := f.read(logName(number), math.MaxInt64)
	// The end is the header of an empty record that bears the following number.
	const wholeRecord = 5
	end := binary.LittleEndian.AppendUint32([]byte{0, 0, 0, 0, 0, 0, wholeRecord}, uint32(number+1))
	return bytes.Contains(content, end), err
}

// checkFormat1Closed is for a store without a log under way, which is whole only if it was closed. Close saved
// the clock, and wrote a table just before the last manifest. A later Open would have written only a manifest.
func checkFormat1Closed(db *pebble.DB, names []string) error {
	r := newReader(db)
	newest, _ := r.journalEnd(true)
	saved := r.savedClock()
	lastTable, lastLog := highestFileNumber(names, "%d.sst"), highestFileNumber(names, "%d.log")
	lastManifest := highestFileNumber(names, "MANIFEST-%d")
	lastWriteWasClose := lastTable+1 >= lastManifest
	if lastLog == 0 {
		// Without any log to go by, a table that a later run merged must not pass for the one that Close wrote.
		levels, err := db.SSTables()
		if err != nil {
			return err
		}
		lastWriteWasClose = slices.ContainsFunc(levels[0], func(table pebble.SSTableInfo) bool {
			return uint64(table.FileNum)+1 == lastManifest
		})
	}
	if r.Err() != nil || saved.reading != 0 && saved.seq == newest.Seq && lastWriteWasClose {
		return r.Err()
	}
	unused := 1 + max(lastTable, lastManifest, lastLog, highestFileNumber(names, "OPTIONS-%d"))
	return fmt.Errorf("it is damaged: its newest *.log file is missing, as after a partial copy, and with it any call "+
		"after number %d. Put the file back or, to go on without those calls, create the empty file %s in the folder",
		newest.Seq, logName(unused))
}

// checkFormat1Journal finds the gap that the loss of any log but the newest leaves.
func (r reader) checkFormat1Journal() {
	next := queue.Ref{Seq: 1}
	if newest, size := r.journalEnd(true); newest.Seq > defaultJournalCalls || size > defaultJournalBytes {
		oldest, _ := r.journalEnd(false)
		next.Seq = oldest.Seq
	}
	expect := func(found, want []byte) {
		if !bytes.Equal(found, want) {
			r.fail(fmt.Errorf("it is damaged: one of its *.log files is missing, as after a partial copy, "+
				"and with it all or part of call %d. Put the file back", next.Seq))
		}
	}
	for k := range r.under(newKey(spaceJournal)) {
		expect(k, journalKey(next.Seq))
		next.Seq++
	}
	afterNewest := next.Seq
	for k := range r.under(newKey(spacePart)) {
		if seq := numberAtEnd(k[:len(k)-8]); seq != next.Seq {
			next = queue.Ref{Seq: min(seq, afterNewest)}
		}
		expect(k, partKey(next))
		next.Part++
	}
}
