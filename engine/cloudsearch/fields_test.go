package cloudsearch

import (
	"fmt"
	"testing"
)

func mustDecode[T any](t *testing.T, body string) *T {
	t.Helper()
	message, err := Decode[T]([]byte(body))
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return &message
}

func TestDiffAndDigest(t *testing.T) {
	const ann = `{"gsuitePrincipal":{"gsuiteUserEmail":"ann@x"}}`
	const bob = `{"gsuitePrincipal":{"gsuiteUserEmail":"Bob@example.com"}}`
	for _, c := range []struct {
		name, before, after, want string
		sameDigest                bool
	}{
		{"hashes", `{}`, `{"metadata":{"hash":"1"},"content":{"hash":"2"},"structuredData":{"hash":"3"}}`, "[]", true},
		{
			"uploaded and inline",
			`{"content":{"inlineContent":"YQ=="}}`,
			`{"content":{"inlineContent":"YQ==","contentDataRef":{"name":"upload-1"}}}`,
			"[]", true,
		},
		{"content", `{"content":{"inlineContent":"YQ=="}}`, `{"content":{"inlineContent":"Yg=="}}`,
			"[{content [a] [b]}]", false},
		{"added and removed", `{"metadata":{"title":"t"}}`, `{"metadata":{"keywords":["a","b"]}}`,
			"[{metadata.keywords [] [a b]} {metadata.title [t] []}]", false},
		{"reader added", `{"acl":{"readers":[` + ann + `]}}`, `{"acl":{"readers":[` + bob + `,` + ann + `]}}`,
			"[{acl.readers [ann@x] [ann@x bob@example.com]}]", false},
		{"readers in another order", `{"acl":{"readers":[` + ann + `,` + bob + `]}}`,
			`{"acl":{"readers":[` + bob + `,` + ann + `]}}`, "[]", false},
		{"no ACL and an empty one", `{}`, `{"acl":{}}`, "[{acl.readers [] [nobody]}]", false},
		{
			"nested property", `{}`,
			withProperty(`"name":"o","objectValues":{"values":{"properties":{"name":"n","integerValues":{"values":7}}}}`),
			"[{structuredData.o[0].n [] [7]}]", false,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after := mustDecode[Document](t, c.before), mustDecode[Document](t, c.after)
			if got := fmt.Sprint(Diff(before.Fields(), after.Fields())); got != c.want {
				t.Errorf("differences: got %s, want %s", got, c.want)
			}
			if got := before.Digest() == after.Digest(); got != c.sameDigest {
				t.Errorf("same digest: got %v, want %v", got, c.sameDigest)
			}
		})
	}
}

func TestAsReturned(t *testing.T) {
	for _, c := range []struct{ name, stored, want string }{
		{
			"text gains a language",
			`{"content":{"inlineContent":"YQ==","contentFormat":"TEXT"}}`,
			`{"metadata":{"contentLanguage":"en"},"content":{"inlineContent":"YQ==","contentFormat":"TEXT"}}`,
		},
		{
			"a language is kept",
			`{"metadata":{"contentLanguage":"en-us"},"content":{"inlineContent":"YQ==","contentFormat":"HTML"}}`,
			`{"metadata":{"contentLanguage":"en-us"},"content":{"inlineContent":"YQ==","contentFormat":"HTML"}}`,
		},
		{"no content", `{"content":{"contentFormat":"TEXT"}}`, `{"content":{"contentFormat":"TEXT"}}`},
		{
			"a raw upload",
			`{"content":{"inlineContent":"YQ==","contentDataRef":{"name":"u"},"contentFormat":"RAW"}}`,
			`{"content":{"contentDataRef":{"name":"u"},"contentFormat":"RAW"}}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			document := ReadDocument([]byte(c.stored))
			document.AsReturned()
			if got := string(Marshal(document)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
