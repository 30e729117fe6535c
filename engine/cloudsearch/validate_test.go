package cloudsearch

import (
	"fmt"
	"strings"
	"testing"
)

// wantViolation takes the start of "RULE FIELD", or "" for no violation.
func wantViolation(t *testing.T, v *Violation, want string) {
	t.Helper()
	got := ""
	if v != nil {
		got = fmt.Sprintf("%s %s: %s", v.Rule, v.Field, v.Problem)
	}
	if !strings.HasPrefix(got, want) || want == "" && got != "" {
		t.Errorf("got the violation %q, want %q", got, want)
	}
}

// repeated joins n copies of format, each with its number in place of %[1]d.
func repeated(n int, format string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(copies, ",")
}

func TestValidateDocument(t *testing.T) {
	readers := func(list string) string { return `{"acl":{"readers":[` + list + `]}}` }
	date := func(fields string) string { return withProperty(`"dateValues":{"values":{` + fields + `}}`) }
	quality := func(q string) string { return `{"metadata":{"searchQualityMetadata":{"quality":` + q + `}}}` }
	const user = `{"userResourceName":"identitysources/s/users/domain/u%d"}`
	for _, c := range []struct{ name, document, want string }{
		{"empty", `{"acl":{},"content":{"hash":"h"}}`, ""},
		{"two types of value", withProperty(`"booleanValue":false,"textValues":{}`), "M2 structuredData.object.prop"},
		{"no format", `{"content":{"inlineContent":"YQ=="}}`, "M3 content.contentFormat"},
		{"text that is not UTF-8", `{"content":{"inlineContent":"/w==","contentFormat":"TEXT"}}`, "M3 content.inline"},
		{"raw that is not UTF-8", `{"content":{"inlineContent":"/w==","contentFormat":"RAW"}}`, ""},
		{"quality 1", quality("1"), ""},
		{"quality over 1", quality("1.5"), "M6 metadata.searchQualityMetadata.quality"},
		{"a context attribute", `{"metadata":{"contextAttributes":[{"name":"Team2","values":["a b"]}]}}`, ""},
		{"one with a space", `{"metadata":{"contextAttributes":[{"name":"a b"}]}}`, "M6 metadata.contextAttributes[0].name"},
		{"one with a digit first", `{"metadata":{"contextAttributes":[{"name":"2a"}]}}`, "M6"},
		{"quality NaN", quality(`"NaN"`), "M6"},
		{"principal with no form", readers(`{}`), "A1 acl.readers[0]:"},
		{"domain false", readers(`{"gsuitePrincipal":{"gsuiteDomain":false}}`), "A1 acl.readers[0].gsuitePrincipal"},
		{"two forms", readers(`{"userResourceName":"u","groupResourceName":"g"}`), "M2 acl.readers[0]:"},
		{"two Google forms", readers(`{"gsuitePrincipal":{"gsuiteDomain":true,"gsuiteUserEmail":"a@b"}}`), "M2"},
		{"bare user", readers(`{"userResourceName":"ann"}`), "A1 acl.readers[0].userResourceName"},
		{"user as a group", readers(`{"groupResourceName":"identitysources/s/users/u"}`), "A1"},
		{"bad interaction", `{"metadata":{"interactions":{"principal":{}}}}`, "A1 metadata.interactions[0].principal"},
		{"100 external identities", readers(repeated(100, user) + "," + repeated(100, user)), ""},
		{"101 external identities", readers(repeated(101, user)), "A4 acl:"},
		{"parent without a type", `{"acl":{"inheritAclFrom":"datasources/s/items/p"}}`, "A5 acl.aclInheritanceType"},
		{"type without a parent", `{"acl":{"aclInheritanceType":"BOTH_PERMIT"}}`, "A5 acl.inheritAclFrom"},
		{"bare parent", `{"acl":{"inheritAclFrom":"p","aclInheritanceType":"BOTH_PERMIT"}}`, "A5 acl.inheritAclFrom"},
		{"not applicable", `{"acl":{"aclInheritanceType":"NOT_APPLICABLE"}}`, ""},
		{"leap day", date(`"year":2024,"month":2,"day":29`), ""},
		{"no leap day", date(`"year":2026,"month":2,"day":29`), "S13"},
		{"month 13", date(`"year":2026,"month":13,"day":1`), "S13 structuredData.object.properties[0].dateValues"},
		{"year 10000", date(`"year":10000,"month":1,"day":1`), "S13"},
	} {
		t.Run(c.name, func(t *testing.T) { wantViolation(t, mustDecode[Document](t, c.document).Validate(), c.want) })
	}
}

func TestValidateSize(t *testing.T) {
	large := []string{strings.Repeat("a", maxPartBytes)}
	data := &StructuredData{Object: &Object{Properties: []Property{{TextValues: &TextValues{large}}}}}
	for _, c := range []struct {
		name     string
		document Document
		want     string
	}{
		{"large content", Document{Content: &Content{InlineContent: []byte(large[0])}}, ""},
		{"large metadata", Document{Metadata: &Metadata{Keywords: large}}, "M7 metadata"},
		{"large structured data", Document{StructuredData: data}, "M7 structuredData"},
		{"large item", Document{Content: &Content{InlineContent: make([]byte, MaxItemBytes+1)}}, "M7 content"},
	} {
		t.Run(c.name, func(t *testing.T) { wantViolation(t, c.document.ValidateSize(Marshal(c.document)), c.want) })
	}
}

func TestPrincipalsReadBackAsTheyAreWritten(t *testing.T) {
	for _, word := range []string{
		"everyone", "ann@example.com", "group:staff@example.com",
		"identitysources/s/users/a/b@c", "identitysources/s/groups/g",
	} {
		t.Run(word, func(t *testing.T) {
			p, err := ParsePrincipal(word)
			if err != nil || p.String() != word || p.Validate() != nil {
				t.Errorf("got %s and the errors %v and %v", p, err, p.Validate())
			}
		})
	}
}
