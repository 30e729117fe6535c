package rest

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/indexq/indexq/engine"
)

const (
	itemA = `{"name":"datasources/s/items/a","queue":"A","status":{"code":"MODIFIED"}}`
	itemB = `{"name":"datasources/s/items/ü","version":"MQ=="}`
	itemC = `{"name":"datasources/s/items/c"}`
	lines = itemA + "\n" + itemB + "\n" + itemC + "\n"
)

func utf16(order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(lines)
	return encoded
}

var importForms = map[string]string{
	"lines":           lines,
	"CRLF and blanks": "\r\n" + strings.ReplaceAll(lines, "\n", "\r\n \r\n"),
	"BOM":             "\ufeff" + lines,
	"UTF-16LE":        utf16(unicode.LittleEndian),
	"UTF-16BE":        utf16(unicode.BigEndian),
	"array":           "[\n" + itemA + ",\n" + itemB + ",null," + itemC + "]",
	"pages":           `{"items":[` + itemA + `],"nextPageToken":"t"}{"next_page_token":null,"items":[` + itemB + "," + itemC + `]} {} {"items":null}`,
	"array of pages":  `[{"items":[` + itemA + `]},{"items":[]},{"items":[` + itemB + "," + itemC + `]}]`,
}

func TestImportForms(t *testing.T) {
	for name, input := range importForms {
		e := newStore(t)
		do(t, e, importing(input))
		var got []string
		for _, it := range stored(t, e) {
			got = append(got, fmt.Sprint(it.ID, " ", it.Queue, " ", it.Status))
		}
		equal(t, name, got, []string{"a A MODIFIED", "ü default ACCEPTED", "c default NEW_ITEM"})
	}
}

func TestABadRecordImportsNothing(t *testing.T) {
	e := newStore(t)
	do(t, e, engine.Call{Op: engine.OpPush, ID: "a"})
	before := export(t, e)
	const name = `{"name":"datasources/s/items/x",`
	for bad, want := range map[string]string{
		`{"name":"x"}`:                                       "its name is",
		`{"queue":"A"}`:                                      "its name is",
		`{"name":"datasources/s/items/"}`:                    "the item's id is empty",
		name + `"colour":1}`:                                 `unknown field "colour"`,
		name + `"status":{"code":"NEW"}}`:                    "invalid value at 'status.code'",
		name + `"indexq":{"holdFor":"soon"}}`:                "soon is not a duration",
		name + `"metadata":{"containerName":"x"}}`:           "an item cannot be its own container",
		name + "\"queue\":\"caf\xe9\"}":                      "it is not UTF-8",
		name + `"queue":"` + strings.Repeat("q", 513) + `"}`: "queue has 513 characters",
		name:                     "the input ends in the middle",
		`{"items":[`:             "the input ends in the middle",
		`{"name" 1}`:             "it is not JSON",
		`"text"`:                 "expected an item",
		`[[[[{}]]]]`:             "expected an item",
		`{"error":{"code":403}}`: "it is an error that the API answered",
	} {
		entry, err := e.Do(importing(lines + bad))
		must(t, err)
		holds(t, entry.Refusal, "record 4: "+want)
		equal(t, "items after "+bad, export(t, e), before)
	}
}

func TestALongImportIsTakenBackWhole(t *testing.T) {
	e := newStore(t)
	var input strings.Builder
	for i := range 1100 { // more than the engine commits at once
		fmt.Fprintf(&input, `{"name":"datasources/s/items/%d"}`, i)
	}
	entry, err := e.Do(importing(input.String() + "?"))
	must(t, err)
	holds(t, entry.Refusal, "record 1101")
	equal(t, "ids", ids(t, e), "")
}

type letters struct{ read int }

func (l *letters) Read(p []byte) (int, error) {
	l.read += len(p)
	return copy(p, strings.Repeat("a", len(p))), nil
}

func TestAnEndlessRecordIsRefused(t *testing.T) {
	var rest letters
	var last error
	for _, last = range Records(io.MultiReader(strings.NewReader(lines+`{"name":"`), &rest)) {
		continue
	}
	if holds(t, last, "record 4: it is over the limit of 8 MiB"); rest.read > maxRecord+1<<20 {
		t.Errorf("it read %d bytes", rest.read)
	}
}

func TestTheLimitIsOfEachRecord(t *testing.T) {
	reader := newRecordReader(strings.NewReader(itemA), func(engine.Record) bool { return true })
	must(t, reader.all())
	equal(t, "allowance after a record", reader.allowance, maxRecord)
}

func TestRecordsStopsWhenAsked(t *testing.T) {
	for r, err := range Records(strings.NewReader(lines + "?")) {
		must(t, err)
		equal(t, "id", r.Item.ID, "a")
		break
	}
}

func FuzzImport(f *testing.F) {
	for _, input := range importForms {
		f.Add(input)
	}
	f.Add(`{"name":"datasources/s/items/a",` + document + `}`)
	f.Add(`{"name":"datasources/s/items/a","status":{"repositoryErrors":[{}],"processingErrors":[{"code":"ACL_CYCLE"}]},` +
		`"indexq":{"id":"/w==","container":"Lw==","hold":"backoff","holdFor":"1d1s","failures":2,"retainedVersion":"OQ==","retainFor":"1h"}}`)
	f.Add(`{"name":"datasources/s/items/a","indexq":{"deleted":true}}[{"items":[{`)
	f.Fuzz(func(t *testing.T, input string) {
		e := newStore(t)
		entry, err := e.Do(importing(input))
		must(t, err)
		first := export(t, e)
		if entry.Refusal != nil {
			holds(t, entry.Refusal, "record ")
			equal(t, "items after a refusal", first, "")
			return
		}
		copied := newStore(t)
		do(t, copied, importing(first))
		equal(t, "second export", export(t, copied), first)
	})
}
