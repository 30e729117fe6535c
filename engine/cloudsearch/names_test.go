package cloudsearch

import (
	"slices"
	"testing"
)

func TestSpellingsOfAnID(t *testing.T) {
	for _, c := range []struct{ name, known, stored string }{
		{"plain", "a", "a"},
		{"slash on the wire", "docs/a b", "docs%2Fa b"},
		{"the Connector SDK", "docs/a b,c+é", "docs%2Fa%20b,c+%C3%A9"},
		{"Go", "docs/a,b+c", "docs%2Fa%2Cb+c"},
		{"Python", "docs/a,b+c", "docs%2Fa%2Cb%2Bc"},
		{"percent sign", "100%", "100%25"},
		{"percent sign that was not escaped", "a/100%", "a%2F100%"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := DisplayID(c.stored); got != c.known {
				t.Errorf("DisplayID: got %q, want %q", got, c.known)
			}
			if !SameID(c.known, c.stored) || !SameID(c.stored, c.known) || SameID(c.known+"x", c.stored) {
				t.Errorf("SameID is wrong about %q and %q", c.known, c.stored)
			}
			if got := Spellings(c.known); got[0] != c.known || !slices.Contains(got, c.stored) {
				t.Errorf("Spellings: got %q, want %q first and %q among them", got, c.known, c.stored)
			}
		})
	}
}

func TestDecodePathSegment(t *testing.T) {
	for _, c := range []struct{ name, segment, want string }{
		{"escaped twice", "docs%252Fa%2520b", "docs%2Fa%20b"},
		{"slash escaped once", "docs%2Fa%20b", "docs%2Fa b"},
		{"plus", "a+b", "a+b"},
		{"bad escape", "100%", "100%"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := DecodePathSegment(c.segment); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func FuzzItemName(f *testing.F) {
	f.Add("docs/a b%2F")
	f.Fuzz(func(t *testing.T, id string) {
		source, wireID, ok := SplitName(ItemName("s", id))
		if !ok || source != "s" || SlashedID(wireID) != SlashedID(id) {
			t.Errorf("the name of %q reads back as %q, %q, %v", id, source, wireID, ok)
		}
	})
}
