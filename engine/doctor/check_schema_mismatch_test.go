package doctor

import "testing"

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
