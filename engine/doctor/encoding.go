package doctor

import (
	"bytes"
	"encoding/gob"
	"errors"
	"reflect"
	"slices"
)

// The two notes of a snapshot, both in encoding/gob. Checks and columns go by name, so that a program with more checks
// or fewer can read them.

// stateHeader is followed, for each source, by its sourceFacts and then by the record and the state of each check.
type stateHeader struct {
	Totals  totals
	Sources []string
	Checks  []string
}

func encodeState(x *examination) ([]byte, error) {
	header := stateHeader{Totals: x.totals, Sources: x.sourceNames()}
	for _, c := range checks {
		header.Checks = append(header.Checks, c.about.Name)
	}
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
			if i := slices.IndexFunc(checks, func(c check) bool { return c.about.Name == saved }); i >= 0 {
				record, state = &source.checks[i].record, source.checks[i].state
			}
			err = errors.Join(err, decoder.Decode(record), decoder.Decode(state))
		}
		for _, check := range source.checks {
			if !slices.Contains(header.Checks, check.about.Name) {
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
		findColumns(reflect.ValueOf(&check.record).Elem(), check.about.Name+".record", found)
		findColumns(reflect.ValueOf(check.state).Elem(), check.about.Name, found)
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
