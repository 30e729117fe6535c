package doctor

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/indexq/indexq/engine"
)

// snapshots keeps examinations in the engine's notes. Each change to them is one atomic batch, in the same log as the
// calls. So after a power cut no snapshot is ahead of the journal, and none is missing that a trim relied on.
//
// A snapshot is two notes. Its state is whole, except for the columns. Its rows are those that have changed since the
// snapshot before, back to a base that has all of them.
type snapshots struct {
	engine *engine.Engine
	list   []snapshot // oldest first
}

type snapshot struct {
	Seq uint64
	// IsBase says that its rows are complete.
	IsBase bool
	// RowsOnly says that its state is deleted, because the journal no longer goes on from there.
	RowsOnly bool
	RowBytes int
}

const (
	notePrefix = "doctor/"
	listKey    = notePrefix + "list"
)

func (s snapshot) stateKey() string { return fmt.Sprintf("%sstate/%020d", notePrefix, s.Seq) }
func (s snapshot) rowsKey() string  { return fmt.Sprintf("%srows/%020d", notePrefix, s.Seq) }

// errUnreadable is about the content of a note, as opposed to a failure of the store.
var errUnreadable = errors.New("the doctor's saved state cannot be read")

// save adds a snapshot, and deletes what is of no use with a journal that begins at firstSeq.
func (s *snapshots) save(x *examination, firstSeq uint64) error {
	if x.Seq == 0 || len(s.list) > 0 && s.list[len(s.list)-1].Seq == x.Seq {
		return nil
	}
	added := snapshot{Seq: x.Seq, IsBase: !x.continuesSnapshots || s.needsBase(x)}
	state, err := encodeState(x)
	if err != nil {
		return err
	}
	rows, err := encodeRows(x, added.IsBase)
	if err != nil {
		return err
	}
	added.RowBytes = len(rows)
	x.continuesSnapshots = true
	s.list = append(s.list, added)
	notes := []engine.Note{{Key: added.stateKey(), Value: state}, {Key: added.rowsKey(), Value: rows}}
	return s.write(append(notes, s.prune(firstSeq)...))
}

// needsBase reports whether the rows since the last base take several times the room of a new one.
func (s *snapshots) needsBase(x *examination) bool {
	const bytesPerItem, leastBytes = 80, 1 << 20
	spare := leastBytes
	for _, source := range x.sources {
		spare += bytesPerItem * len(source.numbers)
	}
	for _, saved := range s.list[s.baseOf(len(s.list)-1)+1:] {
		spare -= saved.RowBytes
	}
	return spare < 0
}

func (s *snapshots) baseOf(i int) int {
	for i > 0 && !s.list[i].IsBase {
		i--
	}
	return i
}

func (s *snapshots) prune(firstSeq uint64) (deletions []engine.Note) {
	oldest := 0
	for ; oldest < len(s.list)-1 && s.list[oldest].Seq+1 < firstSeq; oldest++ {
		if saved := &s.list[oldest]; !saved.RowsOnly {
			saved.RowsOnly = true
			deletions = append(deletions, engine.Note{Key: saved.stateKey()})
		}
	}
	base := s.baseOf(oldest)
	deletions = append(deletions, deletionsOf(s.list[:base])...)
	s.list = s.list[base:]
	return deletions
}

func deletionsOf(list []snapshot) (deletions []engine.Note) {
	for _, saved := range list {
		deletions = append(deletions, engine.Note{Key: saved.stateKey()}, engine.Note{Key: saved.rowsKey()})
	}
	return deletions
}

// write stores notes together with the list.
func (s *snapshots) write(notes []engine.Note) error {
	var list bytes.Buffer
	if err := gob.NewEncoder(&list).Encode(s.list); err != nil {
		return err
	}
	return s.engine.WriteNotes(append(notes, engine.Note{Key: listKey, Value: list.Bytes()}))
}

// read decodes one note.
func (s *snapshots) read(key string, decode func(*gob.Decoder) error) (found bool, err error) {
	err = s.engine.EachNote(key, func(_ string, value []byte) error {
		found = true
		if err := decode(gob.NewDecoder(bytes.NewReader(value))); err != nil {
			return fmt.Errorf("%w: %s: %w", errUnreadable, key, err)
		}
		return nil
	})
	return found, err
}

// loadNewest returns the newest examination, or an empty one. It discards snapshots that it cannot read, so that they
// do not stop the store; the verdict then says which calls it has missed.
func (s *snapshots) loadNewest() (*examination, error) {
	s.list = nil
	_, err := s.read(listKey, func(d *gob.Decoder) error { return d.Decode(&s.list) })
	x := newExamination(0)
	if err == nil && len(s.list) > 0 {
		x, err = s.load(len(s.list) - 1)
	}
	if errors.Is(err, errUnreadable) {
		return newExamination(0), s.keepFirst(0)
	}
	return x, err
}

func (s *snapshots) load(i int) (*examination, error) {
	x := newExamination(0)
	mustRead := func(key string, decode func(*gob.Decoder, *examination) error) error {
		found, err := s.read(key, func(d *gob.Decoder) error { return decode(d, x) })
		if err == nil && !found {
			return fmt.Errorf("%w: %s is missing", errUnreadable, key)
		}
		return err
	}
	if err := mustRead(s.list[i].stateKey(), decodeState); err != nil {
		return nil, err
	}
	for _, saved := range s.list[s.baseOf(i) : i+1] {
		if err := mustRead(saved.rowsKey(), decodeRows); err != nil {
			return nil, err
		}
	}
	for _, source := range x.sources {
		for item, hash := range source.IDHashes.all() {
			source.numbers[hash] = item
		}
	}
	x.continuesSnapshots = true
	return x, nil
}

// rollBack returns the newest examination from before a call, and deletes those after it. It returns nil if there is
// none from which a journal that begins at firstSeq goes on.
func (s *snapshots) rollBack(before, firstSeq uint64) (*examination, error) {
	for i, saved := range slices.Backward(s.list) {
		if saved.Seq < before && saved.Seq+1 >= firstSeq && !saved.RowsOnly {
			x, err := s.load(i)
			if err != nil {
				return nil, err
			}
			return x, s.keepFirst(i + 1)
		}
	}
	if firstSeq > 1 {
		return nil, nil
	}
	return newExamination(0), s.keepFirst(0)
}

func (s *snapshots) keepFirst(n int) error {
	deletions := deletionsOf(s.list[n:])
	s.list = s.list[:n]
	return s.write(deletions)
}

// The two notes of a snapshot, both in encoding/gob. Checks and columns go by name, so that a program with more checks
// or fewer can read them.

// stateHeader is followed, for each source, by its sourceFacts and then by the record and the state of each check.
type stateHeader struct {
	Totals  totals
	Sources []string
	Checks  []Mistake
}

func encodeState(x *examination) ([]byte, error) {
	header := stateHeader{Totals: x.totals, Sources: slices.Sorted(maps.Keys(x.sources)), Checks: Mistakes()}
	var out bytes.Buffer
	encoder := gob.NewEncoder(&out)
	err := encoder.Encode(header)
	for _, name := range header.Sources {
		source := x.sources[name]
		err = errors.Join(err, encoder.Encode(&source.sourceFacts))
		for _, check := range source.checks {
			err = errors.Join(err, encoder.Encode(&check.record), encoder.Encode(check.state))
		}
	}
	return out.Bytes(), err
}

func decodeState(decoder *gob.Decoder, x *examination) error {
	var header stateHeader
	err := decoder.Decode(&header)
	x.totals = header.Totals
	for _, name := range header.Sources {
		source := x.source(name)
		err = errors.Join(err, decoder.Decode(&source.sourceFacts))
		for _, saved := range header.Checks {
			var record, state any // nil makes the decoder skip a value
			if i := slices.Index(Mistakes(), saved); i >= 0 {
				record, state = &source.checks[i].record, source.checks[i].state
			}
			err = errors.Join(err, decoder.Decode(record), decoder.Decode(state))
		}
		for _, check := range source.checks {
			if !slices.Contains(header.Checks, check.mistake) {
				check.record.Late = true
			}
		}
	}
	return err
}

type savedRows struct {
	Source, Column string
	Rows           []byte
}

func encodeRows(x *examination, all bool) ([]byte, error) {
	var list []savedRows
	for name, source := range x.sources {
		for columnName, column := range source.columns() {
			if rows := column.takeRows(all); len(rows) > 0 {
				list = append(list, savedRows{Source: name, Column: columnName, Rows: rows})
			}
		}
	}
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(list)
	return out.Bytes(), err
}

func decodeRows(decoder *gob.Decoder, x *examination) error {
	var list []savedRows
	err := decoder.Decode(&list)
	for _, saved := range list {
		if column := x.source(saved.Source).columns()[saved.Column]; column != nil {
			err = errors.Join(err, column.loadRows(saved.Rows))
		}
	}
	return err
}

// columns finds the columns of a data source, by the path of their field.
func (s *sourceState) columns() map[string]savedColumn {
	found := map[string]savedColumn{}
	findColumns(reflect.ValueOf(&s.sourceFacts).Elem(), "facts", found)
	for _, check := range s.checks {
		findColumns(reflect.ValueOf(&check.record).Elem(), check.mistake.String()+".record", found)
		findColumns(reflect.ValueOf(check.state).Elem(), check.mistake.String(), found)
	}
	return found
}

func findColumns(value reflect.Value, path string, found map[string]savedColumn) {
	if column, ok := value.Addr().Interface().(savedColumn); ok {
		found[path] = column
		return
	}
	for field, fieldValue := range value.Fields() {
		if field.IsExported() && field.Type.Kind() == reflect.Struct {
			findColumns(fieldValue, path+"."+field.Name, found)
		}
	}
}
