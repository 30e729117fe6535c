package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func wantInvalid(t *testing.T, entry Entry, field string) {
	t.Helper()
	if r := entry.Refusal; r == nil || r.Code != InvalidArgument || !strings.Contains(r.Message, field) {
		t.Errorf("got the refusal %v, want INVALID_ARGUMENT that names %s", r, field)
	}
}

func TestLimits(t *testing.T) {
	const nameSize = 1536 - len("datasources/demo/items/")
	for _, limit := range []struct {
		op    Op
		field string
		size  int
		set   func(*Call, string)
	}{
		{OpPush, "item name", nameSize, func(c *Call, s string) { c.ID = s }},
		{OpIndex, "container name", nameSize, func(c *Call, s string) { c.Container = s }},
		{OpPush, "queue", 512, func(c *Call, s string) { c.Queue = s }},
		{OpSweep, "queue", 512, func(c *Call, s string) { c.Queue = s }},
		{OpUnreserve, "queue", 512, func(c *Call, s string) { c.Queue = s }},
		{OpPoll, "queue", 100, func(c *Call, s string) { c.Queue = s }},
		{OpIndex, "queue", 100, func(c *Call, s string) { c.Queue = s }},
		{OpPush, "payload", 8192, func(c *Call, s string) { c.Payload = s }},
		{OpIndex, "payload", 10000, func(c *Call, s string) { c.Payload = s }},
		{OpPush, "hash", 2048, func(c *Call, s string) { c.Hashes.Data = s }},
		{OpIndex, "version", 1024, func(c *Call, s string) { c.Version = s }},
		{OpPush, "error message", 8192, func(c *Call, s string) {
			c.Type, c.Error = PushRepositoryError, &RepositoryError{Message: s}
		}},
	} {
		t.Run(fmt.Sprint(limit.op, " ", limit.field), func(t *testing.T) {
			e, letter := open(t, Options{}), "é"
			if limit.field == "payload" || limit.field == "version" {
				letter = "e"
			}
			c := Call{Op: limit.op, Source: source, ID: "a", Version: "1"}
			limit.set(&c, strings.Repeat(letter, limit.size+1))
			entry, err := e.Do(c)
			must(t, err)
			wantInvalid(t, entry, limit.field)
			limit.set(&c, strings.Repeat(letter, limit.size))
			do(t, e, c)
		})
	}
}

func importingOne(record Record) Call {
	return Call{Op: OpImport, Records: func(yield func(Record, error) bool) { yield(record, nil) }}
}

func TestValuesOutsideAnEnumAreRefused(t *testing.T) {
	item := func(it Item) Call {
		it.Source, it.ID = source, "a"
		return importingOne(Record{Item: it, HoldFor: 1})
	}
	for name, c := range map[string]struct {
		call  Call
		field string
	}{
		"no op":             {Call{}, "operation"},
		"op":                {Call{Op: 99}, "Op"},
		"type":              {Call{Op: OpPush, ID: "a", Type: 9}, "Type"},
		"an unused type":    {Call{Op: OpPoll, Type: 9}, "Type"},
		"setting":           {Call{Op: OpSet, Setting: 9, Duration: 1}, "Setting"},
		"statuses":          {Call{Op: OpPoll, Statuses: 1 << 6}, "Statuses"},
		"a status in a set": {Call{Op: OpPoll, Statuses: StatusSet(0).With(99)}, "Statuses"},
		"item type":         {Call{Op: OpIndex, ID: "a", Version: "1", ItemType: 9}, "ItemType"},
		"document rules":    {Call{Op: OpRequest, DocumentRules: 1 << 63}, "DocumentRules"},
		"code":              {Call{Op: OpRequest, Refuse: &Refusal{Code: 99}}, "Code"},
		"imported status":   {item(Item{Status: 9}), "Status"},
		"imported hold":     {item(Item{Status: NewItem, Hold: 9}), "Hold"},
		"imported type":     {item(Item{Status: NewItem, ItemType: 9}), "ItemType"},
		"imported kind":     {importingOne(Record{Named: &NamedChange{Key: NamedKey{Kind: 99}, After: "x"}}), "Kind"},
		"imported settings": {importingOne(Record{Settings: &Settings{}}), "reservation"},
	} {
		t.Run(name, func(t *testing.T) {
			options := Options{Dir: "store", disk: vfs.NewMem()}
			e := open(t, options)
			c.call.Source = source
			entry, err := e.Do(c.call)
			must(t, err)
			wantInvalid(t, entry, c.field)
			must(t, e.Close())
			equal(t, "items after reopening", checked(t, open(t, options)).Items, 0)
		})
	}
}

func TestValuesOutsideAnEnumHaveNames(t *testing.T) {
	for want, value := range map[string]fmt.Stringer{
		"Op(99)": Op(99), "PushType(99)": PushType(99), "Status(99)": Status(99), "Hold(99)": Hold(99),
		"Setting(99)": Setting(99), "Code(99)": Code(99), "Order(99)": Order(99), "ItemType(99)": ItemType(99),
		"NamedKind(99)": NamedKind(99),
	} {
		t.Run(want, func(t *testing.T) { equal(t, "name", value.String(), want) })
	}
	equal(t, "rules", (1<<63 | P1).IDs(), []string{"P1"})
}
