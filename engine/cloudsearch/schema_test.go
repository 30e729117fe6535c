package cloudsearch

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

// schemaWith returns a schema with one object, o.
func schemaWith(properties string) string { return schemaWithOptions(properties, "") }

func schemaWithOptions(properties, options string) string {
	return `{"objectDefinitions":[{"name":"o","options":{` + options + `},"propertyDefinitions":[` + properties + `]}]}`
}

// define returns the definition of a property, p. Each of flags is set to true.
func define(of PropertyType, options string, flags ...string) string {
	definition := `{"name":"p","` + of.optionsField() + `":{` + options + `}`
	for _, flag := range flags {
		definition += `,"` + flag + `":true`
	}
	return definition + "}"
}

func numbered(n int, definition string) string {
	return repeated(n, strings.Replace(definition, `"name":"p"`, `"name":"p%d"`, 1))
}

func operator(name string) string { return `"operatorOptions":{"operatorName":"` + name + `"}` }

func nested(levels int) string {
	if levels == 1 {
		return define(TextType, "")
	}
	return define(ObjectType, `"subobjectProperties":[`+nested(levels-1)+`]`)
}

func withOperators(n int) string {
	var definitions []string
	for i := range n {
		name := fmt.Sprintf("op%c%c", 'a'+i/26, 'a'+i%26)
		definitions = append(definitions, strings.Replace(define(TextType, operator(name)), `"p"`, `"`+name+`"`, 1))
	}
	return strings.Join(definitions, ",")
}

func TestSchemaLimits(t *testing.T) {
	many := func(definition string) func(int) string {
		return func(n int) string { return schemaWith(numbered(n, definition)) }
	}
	displayed := func(metalines string) string {
		return schemaWithOptions(numbered(6, define(TextType, "", "isReturnable")),
			`"displayOptions":{"metalines":[`+metalines+`]}`)
	}
	for _, c := range []struct {
		name   string
		rule   string
		limit  int
		schema func(n int) string
	}{
		{"name", "S2", 256, func(n int) string { return `{"objectDefinitions":{"name":"` + strings.Repeat("a", n) + `"}}` }},
		{"objects", "S3", 10, func(n int) string { return `{"objectDefinitions":[` + repeated(n, `{"name":"o%d"}`) + `]}` }},
		{"levels", "S3", 10, func(n int) string { return schemaWith(nested(n)) }},
		{"properties", "S3", 1000, func(n int) string { return schemaWith(nested(2) + "," + numbered(n-2, nested(1))) }},
		{"sortable", "S3", 10, many(define(DateType, "", "isReturnable", "isSortable"))},
		{"facetable", "S3", 10, many(define(IntegerType, "", "isReturnable", "isFacetable"))},
		{"wildcard", "S3", 5, many(define(TextType, "", "isReturnable", "isWildcardSearchable"))},
		{"suggestable", "S3", 20, many(define(TextType, "", "isSuggestable"))},
		{"operators", "S3", 50, func(n int) string { return schemaWith(withOperators(n)) }},
		{"operator", "S6", 32, func(n int) string { return schemaWith(define(TextType, operator(strings.Repeat("a", n)))) }},
		{"enum values", "S7", 100, func(n int) string {
			return schemaWith(define(EnumType, `"possibleValues":[`+repeated(n, `{"stringValue":"%d"}`)+`]`))
		}},
		{"enum value", "S7", 32, func(n int) string {
			return schemaWith(define(EnumType, `"possibleValues":{"stringValue":"`+strings.Repeat("é", n)+`"}`))
		}},
		{"metalines", "S8", 3, func(n int) string { return displayed(repeated(n, `{"properties":{"propertyName":"p%d"}}`)) }},
		{"metaline", "S8", 5, func(n int) string {
			return displayed(`{"properties":[` + repeated(n, `{"propertyName":"p%d"}`) + `]}`)
		}},
		{"label", "S8", 64, func(n int) string {
			return schemaWithOptions("", `"displayOptions":{"objectDisplayLabel":"`+strings.Repeat("é", n)+`"}`)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantViolation(t, mustDecode[Schema](t, c.schema(c.limit)).Validate(), "")
			wantViolation(t, mustDecode[Schema](t, c.schema(c.limit+1)).Validate(), c.rule)
		})
	}
}

func TestValidateSchema(t *testing.T) {
	one := func(of PropertyType, options string, flags ...string) string {
		return schemaWith(define(of, options, flags...))
	}
	values := func(list string) string { return `"possibleValues":[` + list + `]` }
	const a1, b1, b = `{"stringValue":"a","integerValue":1}`, `{"stringValue":"b","integerValue":1}`, `{"stringValue":"b"}`
	sortable := define(DateType, "", "isReturnable", "isSortable")
	for _, c := range []struct{ name, schema, want string }{
		{"underscore", schemaWith(`{"name":"a_b"}`), "S2 objectDefinitions[0].propertyDefinitions[0].name"},
		{"twice", schemaWith(nested(1) + "," + nested(1)), "S2"},
		{
			"synonyms",
			`{"objectDefinitions":{"name":"_dictionaryEntry","propertyDefinitions":` +
				`{"name":"_term","textPropertyOptions":{` + operator("a_b") + `}}}}`,
			"",
		},
		{"no type", schemaWith(`{"name":"p"}`), "S4"},
		{"two types", schemaWith(`{"name":"p","textPropertyOptions":{},"datePropertyOptions":{}}`), "S4"},
		{"repeatable boolean", one(BooleanType, "", "isRepeatable"), "S4"},
		{"returnable object", one(ObjectType, "", "isReturnable"), "S4"},
		{"facetable but not returnable", one(TextType, "", "isFacetable"), "S5"},
		{"facetable date", one(DateType, "", "isFacetable", "isReturnable"), "S5"},
		{"sortable text", one(TextType, "", "isSortable", "isReturnable"), "S5"},
		{"sortable and repeatable", one(DateType, "", "isSortable", "isReturnable", "isRepeatable"), "S5"},
		{"sortable in an object", one(ObjectType, `"subobjectProperties":`+sortable), ""},
		{"sortable in a repeatable object", one(ObjectType, `"subobjectProperties":`+sortable, "isRepeatable"), "S5"},
		{"operator with a capital", one(TextType, operator("Op")), "S6"},
		{"reserved operator", one(DateType, `"operatorOptions":{"lessThanOperatorName":"before"}`), "S6"},
		{"range operator without isSortable", one(DateType, `"operatorOptions":{"lessThanOperatorName":"until"}`), ""},
		{"operator within a type", schemaWith(numbered(2, define(TextType, operator("op")))), ""},
		{
			"operator across types",
			schemaWith(define(EnumType, operator("op")) + "," + numbered(1, define(TextType, operator("op")))), "S6",
		},
		{"enum string twice", one(EnumType, values(b+","+b)), "S7"},
		{"enum integer twice", one(EnumType, values(a1+","+b1)), "S7"},
		{"enum integer 0 left out", one(EnumType, values(a1+","+b)), ""},
		{"enum integer on some", one(EnumType, values(a1+","+b+`,{"stringValue":"c"}`)), "S7"},
		{"enum integer negative", one(EnumType, values(`{"stringValue":"a","integerValue":-1}`)), "S7"},
		{"ranked enum", one(EnumType, values(a1)+`,"orderedRanking":"ASCENDING"`), ""},
		{"ranked enum without integers",
			one(EnumType, values(b+`,{"stringValue":"c"}`)+`,"orderedRanking":"ASCENDING"`), "S7"},
		{"ranked repeatable integer", one(IntegerType, `"orderedRanking":"ASCENDING"`, "isRepeatable"), "S7"},
		{"unranked repeatable integer", one(IntegerType, `"orderedRanking":"NO_ORDER"`, "isRepeatable"), ""},
		{"important HTML", one(HTMLType, `"retrievalImportance":{"importance":"HIGH"}`), "S7"},
		{
			"metaline of what is not returnable",
			schemaWithOptions(nested(1), `"displayOptions":{"metalines":{"properties":{"propertyName":"p"}}}`), "S8",
		},
		{"freshness of text", schemaWithOptions(nested(1), `"freshnessOptions":{"freshnessProperty":"p"}`), "S8"},
		{"freshness of a date", schemaWithOptions(sortable, `"freshnessOptions":{"freshnessProperty":"p"}`), ""},
		{"freshness in days", schemaWithOptions("", `"freshnessOptions":{"freshnessDuration":"3d"}`), "S8"},
	} {
		t.Run(c.name, func(t *testing.T) { wantViolation(t, mustDecode[Schema](t, c.schema).Validate(), c.want) })
	}
}

func TestSchemaChanges(t *testing.T) {
	text := define(TextType, "")
	enum := func(values string) string { return define(EnumType, `"possibleValues":[`+values+`]`) }
	const a, b = `{"stringValue":"a"}`, `{"stringValue":"b"}`
	for _, c := range []struct {
		name, before, after, want string
		reindex                   bool
	}{
		{"type", text, define(DateType, ""), "S9 o.p", false},
		{"nested type", nested(2), nested(3), "S9 o.p.p", true},
		{"exact match", text, define(TextType, `"operatorOptions":{"exactMatchWithOperator":true}`), "S9", false},
		{"importance", text, define(TextType, `"retrievalImportance":{"importance":"LOW"}`), "S9", false},
		{"importance spelled out", text, define(TextType, `"retrievalImportance":{"importance":"DEFAULT"}`), "", false},
		{"enum value added", enum(a), enum(b + "," + a), "", false},
		{"enum value removed", enum(a + "," + b), enum(a), "S9", false},
		{"enum value altered", enum(a), enum(`{"stringValue":"a","integerValue":2}`), "S9", false},
		{"renamed", text, numbered(1, text), "", true},
		{"removed", text, "", "", true},
		{"operator", text, define(TextType, operator("op")), "", false},
		{"made returnable", text, define(TextType, "", "isReturnable"), "", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after := ReadSchema(schemaWith(c.before)).Definitions(), ReadSchema(schemaWith(c.after)).Definitions()
			wantViolation(t, cmp.Or(ForbiddenChanges(before, after)...), c.want)
			if got := NeedsReindex(before, after); got != c.reindex {
				t.Errorf("NeedsReindex: got %v, want %v", got, c.reindex)
			}
		})
	}
}

func TestCheckAgainstASchema(t *testing.T) {
	const twoTexts = `{"name":"p","textValues":{"values":["a","b"]}}`
	const oneText = `{"name":"p","textValues":{"values":"a"}}`
	for _, c := range []struct {
		name, definition, objectType, properties, want string
	}{
		{"fits", define(TextType, "", "isRepeatable"), "o", twoTexts, ""},
		{"no structured data", nested(1), "other", "", ""},
		{"no object type", nested(1), "", oneText, "S11 metadata.objectType"},
		{"unknown object type", nested(1), "other", oneText, "S11 metadata.objectType"},
		{"unknown property", nested(1), "o", `{"name":"q"}`, "S11 structuredData.object.properties[0]"},
		{"named twice", nested(1), "o", oneText + "," + oneText, "S11 structuredData.object.properties[1]"},
		{"other type", define(DateType, ""), "o", oneText, "S11"},
		{"unlisted enum value", define(EnumType, ""), "o", `{"name":"p","enumValues":{"values":"a"}}`, "S11"},
		{"refusal comes first", nested(1), "o", `{"name":"q"},` + twoTexts, "S12"},
		{
			"several values inside an object", nested(2), "o",
			`{"name":"p","objectValues":{"values":{"properties":` + twoTexts + `}}}`,
			"S12 structuredData.object.properties[0].objectValues.values[0].properties[0]:",
		},
		{"integer out of range", define(IntegerType, `"maximumValue":1`), "o",
			`{"name":"p","integerValues":{"values":2}}`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			document := mustDecode[Document](t, `{"metadata":{"objectType":"`+c.objectType+`"},`+
				`"structuredData":{"object":{"properties":[`+c.properties+`]}}}`)
			first := cmp.Or(ReadSchema(schemaWith(c.definition)).Check(document)...)
			wantViolation(t, first, c.want)
			if first != nil && first.Assumed != (first.Rule == "S11") {
				t.Errorf("Assumed is %v for the rule %s", first.Assumed, first.Rule)
			}
		})
	}
}

// FuzzSchema also uses schemas that are not valid, since stores of format 1 may hold them.
func FuzzSchema(f *testing.F) {
	document := `{"metadata":{"objectType":"o"},"structuredData":{"object":{"properties":[` +
		`{"name":"p","enumValues":{"values":"a"}},{"name":"p0","objectValues":{"values":{"properties":{"name":"p"}}}}]}}}`
	f.Add(schemaWith(numbered(1, nested(3))), schemaWith(nested(1)), document)
	f.Add(schemaWith(define(EnumType, `"possibleValues":{"stringValue":"a","integerValue":1}`)), `{}`, document)
	f.Fuzz(func(t *testing.T, first, second, document string) {
		schema := ReadSchema(first)
		schema.Check(ReadDocument([]byte(document)))
		ForbiddenChanges(schema.Definitions(), ReadSchema(second).Definitions())
		if schema == nil || schema.Validate() != nil {
			return
		}
		again := ReadSchema(string(Marshal(schema)))
		wantViolation(t, again.Validate(), "")
		wantViolation(t, cmp.Or(ForbiddenChanges(schema.Definitions(), again.Definitions())...), "")
	})
}

// Each case does what a schema in Google's samples or connectors does, and what a stricter reading would refuse.
func TestHabitsOfGooglesOwnSchemas(t *testing.T) {
	const comparisons = `"operatorOptions":{"lessThanOperatorName":"under","greaterThanOperatorName":"over"}`
	shared := `"propertyDefinitions":[` + define(TextType, operator("team")) + `]`
	for _, c := range []struct{ name, schema string }{
		{"comparisons without isSortable", schemaWith(define(IntegerType, `"orderedRanking":"ASCENDING",`+comparisons))},
		{"a maximum alone, as a string", schemaWith(define(IntegerType, `"maximumValue":"5"`))},
		{"an empty importance", schemaWith(define(HTMLType, `"retrievalImportance":{}`, "isRepeatable"))},
		{"a repeatable enum with integers",
			schemaWith(define(EnumType, `"possibleValues":[{"stringValue":"low","integerValue":1}]`, "isRepeatable"))},
		{"the operator title", schemaWith(define(TextType, operator("title")))},
		{"one operator in two objects", `{"objectDefinitions":[{"name":"a",` + shared + `},{"name":"b",` + shared + `}]}`},
		{"the synonym object", `{"objectDefinitions":[{"name":"_dictionaryEntry","propertyDefinitions":[
			{"name":"_term","textPropertyOptions":{` + operator("no_use") + `}}]}]}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			schema := mustDecode[Schema](t, c.schema)
			wantViolation(t, schema.Validate(), "")
		})
	}
}
