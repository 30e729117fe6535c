package transfer_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/transfer"
)

func (s store) exportFull() string {
	var out strings.Builder
	must(s.t, s.Engine.Look(func(v *engine.View) error { return transfer.ExportFull(&out, v) }))
	return out.String()
}

// named lists every named record, after the settings.
func (s store) named() (all []any) {
	must(s.t, s.Engine.Look(func(v *engine.View) error {
		all = append(all, v.Settings)
		for _, kind := range queue.NamedKinds() {
			must(s.t, v.EachNamed(kind, func(key queue.NamedKey, value string) { all = append(all, key, value) }))
		}
		return nil
	}))
	return all
}

func storeWithEverything(t *testing.T) store {
	s := newStore(t)
	holds(t, s.index("whole", document), "200 ")
	s.push("gone", "never indexed")
	uploaded := queue.Call{Op: queue.OpIndex, ID: "uploaded", Version: "1"}
	uploaded.SetDocument(&cloudsearch.Document{Content: &cloudsearch.Content{
		ContentFormat:  "TEXT",
		InlineContent:  []byte("big"),
		ContentDataRef: &cloudsearch.UploadItemRef{Name: "upload-1"},
	}})
	const schema = `{"objectDefinitions":[{"name":"o","propertyDefinitions":[{"name":"p","textPropertyOptions":{}}]}]}`
	for _, c := range []queue.Call{
		uploaded,
		{Op: queue.OpDelete, ID: "gone", Version: "9"},
		{Op: queue.OpIndex, Source: "emptied", ID: "a/b", Version: "3"},
		{Op: queue.OpSweep, Source: "emptied"},
		{Op: queue.OpSet, Setting: queue.SettingBackoff, Duration: 1500 * time.Millisecond},
		{Op: queue.OpCheckpoint, ID: "schema", Payload: "line\n\x1b"},
		{Op: queue.OpCheckpoint, ID: "odd\xff", Payload: "\xfe"},
		{Op: queue.OpSchema, Payload: schema},
		{Op: queue.OpTraversal, ID: "label", Payload: "B"},
		{Op: queue.OpMember, ID: "team@example.com", Payload: "ann@example.com"},
		{Op: queue.OpIdentity, ID: "identitysources/i/users/1", Payload: "ann@example.com"},
		{Op: queue.OpStrict, Payload: "on"},
		{Op: queue.OpAdvance, Duration: time.Hour},
	} {
		s.do(c)
	}
	return s
}

func TestAFullExportRebuildsTheStore(t *testing.T) {
	original, rebuilt := storeWithEverything(t), newStore(t)
	full := original.exportFull()
	rebuilt.do(importing(full))
	equal(t, "items", state(rebuilt), state(original))
	equal(t, "settings and named records", rebuilt.named(), original.named())
	equal(t, "second export", strings.Split(rebuilt.exportFull(), "\n"), strings.Split(full, "\n"))
	holds(t, rebuilt.index("gone", `"version":"MQ==","acl":{}`), `retained version \"9\"`)
	for _, extra := range []string{`"deleted":true`, "datasources/emptied/", "indexqStore", `"inlineContent":"Ymln"`} {
		holds(t, full, extra)
		equal(t, extra+" is in a plain export", strings.Contains(original.export(), extra), false)
	}
}

func TestWhatAnImportSaysOfAFullExport(t *testing.T) {
	full := storeWithEverything(t).exportFull()
	for _, c := range []struct{ name, input, want string }{
		{"whole", full, ""},
		{"of an empty store", newStore(t).exportFull(), ""},
		{"cut at a line's end", full[:strings.LastIndex(full, `{"indexqStore"`)], "may have been cut short"},
		{"without its start", full[strings.Index(full, "\n"):], "may have been cut short"},
		{"an unknown setting", `{"indexqStore":{"settings":[{"name":"colour","value":"1s"}]}}`, "colour"},
		{"a bad duration", `{"indexqStore":{"settings":[{"name":"backoff","value":"soon"}]}}`, "soon"},
		{"an unknown kind", `{"indexqStore":{"record":{"kind":"wish"}}}`, "wish is no kind of record"},
		{"an unknown field", `{"indexqStore":{"colour":1}}`, `unknown field "colour"`},
		{"a bad schema", `{"indexqStore":{"record":{"kind":"schema","scope":"s","value":"["}}}`, "schema cannot be read"},
		{"nothing", `{"indexqStore":{}}`, "must hold one of"},
	} {
		t.Run(c.name, func(t *testing.T) {
			said := ""
			records := transfer.Import{Warn: func(message string) { said += message }}.Records(strings.NewReader(c.input))
			for _, err := range records {
				if err != nil {
					said += err.Error()
				}
			}
			holds(t, said, c.want)
			equal(t, "something was said", said != "", c.want != "")
		})
	}
}

func TestAFullExportKeepsThePersonUnderWhomEachItemWasIndexed(t *testing.T) {
	people := []string{"ann@x", "bob@x", "cy@x"}
	ids := []string{"a", "b", "c", "d"}
	access := func(s store) (answers []string) {
		for _, id := range ids {
			for _, person := range people {
				answers = append(answers, id+" "+person+" "+s.checkAccess(id, person))
			}
		}
		return answers
	}
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random, original, rebuilt := rand.New(rand.NewPCG(seed, 0)), newStore(t), newStore(t)
			for range 30 {
				user, id := fmt.Sprint("identitysources/i/users/", random.IntN(2)), ids[random.IntN(len(ids))]
				c := queue.Call{Op: queue.OpIndex, ID: id, AutoVersion: true}
				switch random.IntN(3) {
				case 0:
					c = queue.Call{Op: queue.OpIdentity, ID: user, Payload: people[random.IntN(len(people))]}
				case 1:
					c = queue.Call{Op: queue.OpPush, ID: id, Type: queue.PushModified} // which changes the order of the items
				default:
					c.SetDocument(cloudsearch.ReadDocument([]byte(`{"acl":{"readers":[{"userResourceName":"` + user + `"}]}}`)))
				}
				original.do(c)
			}
			for _, time := range []string{"first", "second"} {
				rebuilt.do(importing(original.exportFull()))
				equal(t, "access after the "+time+" import", access(rebuilt), access(original))
				equal(t, "items", state(rebuilt), state(original))
			}
			_, err := rebuilt.Engine.Check()
			must(t, err)
		})
	}
}

func TestWhatLacksItsEndIsNotImported(t *testing.T) {
	full := storeWithEverything(t).exportFull()
	for name, input := range map[string]string{
		"a listing":          `{"items":[` + itemA + `],"nextPageToken":"t"}`,
		"a page of no items": `{"nextPageToken":"t"}`,
		"a full export":      full[:strings.LastIndex(full, `{"indexqStore"`)],
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			entry, err := s.Engine.Do(importing(input))
			must(t, err)
			holds(t, entry.Refusal, "is incomplete")
			equal(t, "the store", s.exportFull(), newStore(t).exportFull())
		})
	}
}
