package engine

import (
	"reflect"
	"testing"
	"time"
)

// fill sets every exported field of v that the journal can hold, so that a field
// which is added to a record and not to its layout fails a test.
func fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(manualStart.UTC()))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case v.Kind() == reflect.String:
		v.SetString("text")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	}
}

func fullEntry() (e Entry) {
	fill(reflect.ValueOf(&e).Elem())
	e.Document, e.Call.Document, e.Checkpoints = nil, nil, nil
	e.Settings = DefaultSettings()
	e.Changes = append(e.Changes, Change{Before: *e.Found}, Change{After: *e.Found})
	return e
}

func encodeEntry(e Entry) []byte {
	var c codec
	c.entryRecord(&e)
	return c.buf
}

func TestEveryFieldOfAnEntryIsStored(t *testing.T) {
	got, err := decodeEntry(encodeEntry(fullEntry()))
	must(t, err)
	equal(t, "entry", got, fullEntry())
}

func TestARecordThatIsCutShortIsDamaged(t *testing.T) {
	whole := encodeEntry(fullEntry())
	for size := range len(whole) {
		if _, err := decodeEntry(whole[:size]); err == nil {
			t.Errorf("the first %d of %d bytes pass for an entry", size, len(whole))
		}
	}
}
