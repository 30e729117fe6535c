package transfer_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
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
	"pages": `{"items":[` + itemA + `],"nextPageToken":"t"}` +
		`{"next_page_token":null,"items":[` + itemB + "," + itemC + `]} {} {"items":null}`,
	"array of pages": `[{"items":[` + itemA + `]},{"items":[]},{"items":[` + itemB + "," + itemC + `]}]`,
}

func TestImportForms(t *testing.T) {
	for name, input := range importForms {
		t.Run(name, func(t *testing.T) {
			e := newStore(t)
			e.do(importing(input))
			var got []string
			for _, it := range e.items() {
				got = append(got, fmt.Sprint(it.ID, " ", it.Queue, " ", it.Status))
			}
			equal(t, name, got, []string{"a A MODIFIED", "ü default ACCEPTED", "c default NEW_ITEM"})
		})
	}
}

func TestABadRecordImportsNothing(t *testing.T) {
	e := newStore(t)
	e.do(queue.Call{Op: queue.OpPush, ID: "a"})
	before := e.export()
	const name = `{"name":"datasources/s/items/x",`
	for bad, want := range map[string]string{
		`{"name":"x"}`:                                       "its name is",
		`{"queue":"A"}`:                                      "its name is",
		`{"name":"datasources/s/items/"}`:                    "the item's id is empty",
		name + `"indexq":{"colour":1}}`:                      `unknown field "colour"`,
		name + `"status":{"code":[]}}`:                       "invalid value at 'status.code'",
		`{"id":"a"}`:                                         "its name is",
		`{"items":[{}]}`:                                     "its name is",
		name + `"indexq":{"holdFor":"soon"}}`:                "soon is not a duration",
		name + `"queue":"` + strings.Repeat("q", 513) + `"}`: "queue has 513 characters",
		name:                     "the input ends in the middle",
		`{"items":[`:             "the input ends in the middle",
		`{"name" 1}`:             "it is not JSON",
		`"text"`:                 "expected an item",
		`[[[[{}]]]]`:             "expected an item",
		`{"error":{"code":403}}`: "it is an error that the API answered",
	} {
		t.Run(fmt.Sprintf("%.70s", bad), func(t *testing.T) {
			entry, err := e.Engine.Do(importing(lines + bad))
			must(t, err)
			holds(t, entry.Refusal, "record 4: "+want)
			equal(t, "items after "+bad, e.export(), before)
		})
	}
	t.Run("Windows-1252", func(t *testing.T) {
		entry, err := e.Engine.Do(importing(lines + name + "\"queue\":\"caf\xe9\"}"))
		must(t, err)
		holds(t, entry.Refusal, "line 4: the byte 0xE9 is not valid UTF-8")
		equal(t, "items", e.export(), before)
	})
}

func TestALongImportIsTakenBackWhole(t *testing.T) {
	e := newStore(t)
	input := numbered(1100) // more than the engine commits at once
	entry, err := e.Engine.Do(importing(input + "?"))
	must(t, err)
	holds(t, entry.Refusal, "record 1101")
	equal(t, "items", len(e.items()), 0)
}

type letters struct{ read int }

func (l *letters) Read(p []byte) (int, error) {
	l.read += len(p)
	return copy(p, strings.Repeat("a", len(p))), nil
}

func TestAnEndlessRecordIsRefused(t *testing.T) {
	const limit = 1 << 20
	var rest letters
	_, err := transfer.CountRecords(io.MultiReader(strings.NewReader(lines+`{"name":"`), &rest), limit)
	holds(t, err, "record 4: it is over the limit of 1 MiB")
	if rest.read > 2*limit {
		t.Errorf("it read %d bytes", rest.read)
	}
}

func TestTheLimitIsOfEachRecord(t *testing.T) {
	count, err := transfer.CountRecords(strings.NewReader(`{"items":[`+strings.Repeat(itemA+",", 3000)+`null]}`), 1<<10)
	must(t, err)
	equal(t, "records", count, 3000)
}

func TestWhatAnImportSays(t *testing.T) {
	const (
		first  = `{"items":[` + itemA + `],"nextPageToken":"t"}`
		last   = `{"items":[` + itemB + `]}`
		other  = `{"items":[{"name":"datasources/other/items/a"}]}`
		future = `{"total":1,"items":[{"name":"datasources/s/items/a","colour":1,"status":{"code":"ARCHIVED"}}]}`
	)
	for _, c := range []struct {
		name  string
		files []string
		want  string // an error or a warning
	}{
		{"a whole listing", []string{first, last}, ""},
		{"pages out of order", []string{last, first}, ""},
		{"an empty last page", []string{first, "{}"}, ""},
		{"no last page", []string{first}, "the listing of s is incomplete"},
		{"the last page of another source", []string{first, other}, "the listing of s is incomplete"},
		{"an empty file", []string{""}, "0.json: it holds no items"},
		{"an empty file after another", []string{lines, "\ufeff\r\n"}, "1.json: it holds no items"},
		{"an empty listing", []string{"{}"}, "it holds no items"},
		{"what Google may add", []string{future}, `colour, "code=ARCHIVED", total`},
	} {
		t.Run(c.name, func(t *testing.T) {
			var paths []string
			for i, content := range c.files {
				paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(i, ".json")))
				must(t, os.WriteFile(paths[i], []byte(content), 0o600))
			}
			said := ""
			for _, err := range (transfer.Import{Warn: func(message string) { said += message }}).Files(paths) {
				if err != nil {
					said += err.Error()
				}
			}
			holds(t, said, c.want)
			equal(t, "something was said", said != "", c.want != "")
		})
	}
}

func TestAnImportKeepsEveryError(t *testing.T) {
	const status = `"status":{"code":"ERROR","processingErrors":[` +
		`{"code":"MALFORMED_REQUEST","errorMessage":"bad","fieldViolations":[{"description":"d","field":"acl"}]},` +
		`{"code":"FUTURE_CODE"}],"repositoryErrors":[{"type":"FUTURE_TYPE"},{"type":"DNS_ERROR","errorMessage":"no"}]}`
	s := newStore(t)
	s.do(importing(`{"name":"datasources/s/items/a",` + status + `}`))
	holds(t, s.export(), status)
	holds(t, s.send("GET", items+"/a", ""), status)
}

func TestRecordsStopsWhenAsked(t *testing.T) {
	for r, err := range (transfer.Import{}).Records(strings.NewReader(lines + "?")) {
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
		`"indexq":{"id":"/w==","container":"Lw==","hold":"backoff","holdFor":"1d1s",` +
		`"failures":2,"retainedVersion":"OQ==","retainFor":"1h"}}`)
	f.Add(`{"name":"datasources/s/items/a","indexq":{"deleted":true}}[{"items":[{`)
	f.Add(`{"indexqStore":{"settings":[{"name":"backoff","value":"2m"}]}}` +
		`{"indexqStore":{"record":{"kind":"checkpoint","scope":"s","name":"n","valueBytes":"/w=="}}}` +
		`{"indexqStore":{"end":true}}`)
	f.Fuzz(func(t *testing.T, input string) {
		e := newStore(t)
		entry, err := e.Engine.Do(importing(input))
		must(t, err)
		first := e.export()
		if entry.Refusal != nil {
			_, notText := io.ReadAll(text.Decode(strings.NewReader(input)))
			if notText == nil && !strings.Contains(entry.Refusal.Message, "is incomplete") {
				holds(t, entry.Refusal, "record ")
			}
			equal(t, "items after a refusal", first, "")
			return
		}
		copied := newStore(t)
		copied.do(importing(first))
		equal(t, "second export", copied.export(), first)
	})
}
