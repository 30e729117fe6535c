package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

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
	if got := verdict.Findings[0]; got.ItemCount != 151 || len(got.Items) != listLimit || got.Severity != severityError {
		t.Errorf("got %d items, %d listed, as %s; want 151, %d and an error",
			got.ItemCount, len(got.Items), got.Severity, listLimit)
	}
}
