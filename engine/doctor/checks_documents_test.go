package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

func TestBrokenACLChain(t *testing.T) {
	const tree = "index top; index dir inherit=top; index file inherit=dir;"
	runCases(t, BrokenACLChain, []checkCase{
		{name: "no parent", script: "index a inherit=p", want: found, items: "a", severity: "error", says: "is absent"},
		{name: "a pushed parent", script: "push p; index a inherit=p", want: found, says: "never indexed"},
		{name: "a deleted grandparent", script: tree + "delete top", want: found, items: "dir file"},
		{name: "a swept parent", script: "index p queue=A; index a queue=B inherit=p; sweep A", want: found, items: "a"},
		{name: "an imported snapshot", script: "import a inherit=p", want: found},
		{
			name:     "a parent in a data source that the store lacks",
			script:   "import a inherit=datasources/other/items/p",
			want:     found,
			severity: "warning",
		},
		{
			name:   "a parent in another data source",
			script: "index a inherit=datasources/other/items/p; source other; index p",
			want:   innocent,
		},
		{name: "a whole tree", script: tree, want: innocent},
		{name: "the parent comes late", script: "index a inherit=d/p; index d/p", want: innocent},
		{name: "the deletion is undone", script: tree + "delete top; undo 4", want: innocent},
		{name: "the child goes with its container", script: "index p; index a inherit=p container=p; delete p"},
	})
}

// chainFromTheLeaf indexes each child before its parent, so that no call sees the whole chain.
func chainFromTheLeaf(levels int) (script string) {
	for level := levels; level > 1; level-- {
		script += fmt.Sprintf("index %d inherit=%d;", level, level-1)
	}
	return script + "index 1"
}

func TestACLCycle(t *testing.T) {
	runCases(t, ACLCycle, []checkCase{
		{name: "its own parent", script: "index a inherit=a", want: found, severity: "error", says: "from itself"},
		{name: "a circle of two", script: "index a inherit=b; index b inherit=a", want: found, items: "b a"},
		{
			name:   "below a circle, in an imported snapshot",
			script: "import a inherit=b; import b inherit=a; import c inherit=a",
			want:   found,
			items:  "a b c",
		},
		{name: "21 levels", script: chainFromTheLeaf(21), want: found, items: "21", says: "more than 20 levels"},
		{name: "20 levels", script: chainFromTheLeaf(20), want: innocent},
		{name: "the circle is opened", script: "index a inherit=b; index b inherit=a; index b", want: innocent},
	})
}

func TestNoReaders(t *testing.T) {
	const user, group = "identitysources/s/users/u", "identitysources/s/groups/g"
	const external = "index a readers=" + user + "; index b readers=" + group + "; index c readers= inherit=b; push d;"
	runCases(t, NoReaders, []checkCase{
		{name: "none", script: "index a readers= item-type=CONTENT_ITEM", want: found, severity: "warning"},
		{name: "an item with no type, imported", script: "import a readers=", want: found, says: "has no readers"},
		{name: "all are denied", script: "index a readers=ann@x denied=ann@x", want: found, says: "also denied"},
		{name: "none to inherit", script: "index p readers=; index a readers= inherit=p", want: found, items: "a"},
		{
			name:   "both must permit, and they permit different people",
			script: "index p readers=ann@x; index a readers=bob@x both=p",
			want:   found,
			says:   "BOTH_PERMIT",
		},
		{name: "inherited readers", script: "index p readers=ann@x; index a readers= inherit=p", want: innocent},
		{name: "a group that the store does not know", script: "index a readers=group:g@x denied=ann@x", want: innocent},
		{name: "only unmapped ids", script: external, want: found, severity: "warning", says: "Nobody can find anything"},
		{name: "unmapped ids and an address", script: external + "index e readers=ann@x", want: innocent},
		{name: "a folder", script: "index p readers= item-type=CONTAINER_ITEM", want: innocent},
		{name: "a container with no type", script: "index p readers=; index a container=p", want: innocent},
		{name: "no document", script: "index a", want: innocent},
		{name: "readers come later", script: "index a readers=; index a readers=ann@x", want: innocent},
		{name: "a broken chain", script: "index a readers= inherit=p", want: innocent, also: []Mistake{BrokenACLChain}},
	})
}

func TestMappingAnExternalIDWithdrawsNoReaders(t *testing.T) {
	const user = "identitysources/s/users/u"
	f := newFixture(t, engine.Options{})
	f.run("index a readers=" + user)
	if f.verdict().OK {
		t.Fatal("the verdict is OK although nobody can find anything")
	}
	_, err := f.engine.Do(queue.Call{Op: queue.OpIdentity, ID: user, Payload: "ann@example.com"})
	must(t, err)
	if verdict := f.verdict(); !verdict.OK {
		t.Errorf("after the mapping: %s", verdict.Lines())
	}
}

func TestMissingContainer(t *testing.T) {
	runCases(t, MissingContainer, []checkCase{
		{name: "made by rule I4", script: "index {1..2} container=d", want: found, items: "1 2", severity: "warning"},
		{name: "only pushed", script: "push d; index a container=d", want: found},
		{name: "absent from an imported snapshot", script: "import a container=d", want: found},
		{name: "indexed first", script: "index d; index a container=d", want: innocent},
		{name: "indexed later", script: "index a container=d; index d", want: innocent},
		{name: "deleted with its contents", script: "index a container=d; delete d", want: innocent},
	})
}

func TestSchemaMismatch(t *testing.T) {
	runCases(t, SchemaMismatch, []checkCase{
		{name: "an unknown property", script: "schema p:text; index a property=o.q", want: found, severity: "error"},
		{name: "an unknown object", script: "schema p:text; index a property=x.p", want: found, says: `no object "x"`},
		{name: "no object type", script: "schema p:text; index a property=.p", want: found, says: "objectType"},
		{name: "another type", script: "schema p:date; index a property=o.p", want: found, says: "the type date"},
		{name: "an imported snapshot", script: "import a property=o.q; schema p:text", want: found, items: "a"},
		{name: "the property is removed", script: "schema p:text; index a property=o.p; schema q:text", want: found},
		{name: "a property returns changed", script: "schema p:text; schema q:text; schema p:date", want: found},
		{name: "it returns after 30 days", script: "schema p:text; schema q:text; advance 721h; schema p:date"},
		{name: "it fits", script: "schema p:text; index a property=o.p", want: innocent},
		{name: "no schema", script: "index a property=o.p", want: innocent},
		{name: "the schema catches up", script: "schema p:text; index a property=o.q; schema p:text q:text"},
	})
}

func principals(t testing.TB, list string) (all []cloudsearch.Principal) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		principal, err := cloudsearch.ParsePrincipal(word)
		must(t, err)
		all = append(all, principal)
	}
	return all
}

func (d *draft) inherit(parent string, inheritance cloudsearch.InheritanceType) {
	if !strings.HasPrefix(parent, "datasources/") {
		parent = cloudsearch.ItemName(d.fixture.source, parent)
	}
	d.sent().ACL.InheritFrom = parent
	d.sent().ACL.InheritanceType = inheritance
}

func (d *draft) setProperty(path string) {
	object, name, _ := strings.Cut(path, ".")
	property := cloudsearch.Property{Name: name, TextValues: &cloudsearch.TextValues{Values: []string{"v"}}}
	d.sent().Metadata.ObjectType = object
	d.sent().StructuredData = &cloudsearch.StructuredData{
		Object: &cloudsearch.Object{Properties: []cloudsearch.Property{property}},
	}
}

func schemaWith(properties []string) string {
	var definitions []string
	for _, property := range properties {
		name, kind, _ := strings.Cut(property, ":")
		definitions = append(definitions, fmt.Sprintf(`{"name":%q,"%sPropertyOptions":{}}`, name, kind))
	}
	return `{"objectDefinitions":[{"name":"o","propertyDefinitions":[` + strings.Join(definitions, ",") + `]}]}`
}

func TestItemChecksSayWhatTheyCannotJudge(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"a brief listing", "import {1..2} title=t acl=none", "no-readers: 2 items not judged"},
		{"no schema", "import a property=o.p", "schema-mismatch: 1 item not judged"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, engine.Options{})
			f.run(c.script)
			if got := strings.Join(f.verdict().NotJudged, "\n"); !strings.Contains(got, c.want) {
				t.Errorf("got %q, want it to hold %q", got, c.want)
			}
		})
	}
}

func TestItemChecksCountPastWhatTheyList(t *testing.T) {
	f := newFixture(t, engine.Options{JournalCalls: 40})
	f.run("index a{1..150} inherit=datasources/other/items/p; index z inherit=p")
	verdict := f.verdict()
	wantFindings(t, verdict, BrokenACLChain)
	if got := verdict.Findings[0]; got.ItemCount != 151 || len(got.Items) != listLimit || got.Severity != "error" {
		t.Errorf("got %d items, %d listed, as %s; want 151, %d and an error",
			got.ItemCount, len(got.Items), got.Severity, listLimit)
	}
}
