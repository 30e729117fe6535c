package access

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

const source = "demo"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// storeWith runs steps, separated by semicolons: "member GROUP MEMBER", "identity ID ADDRESS", "delete ID", or an id
// to index, followed by +READER, -DENIED and TYPE=PARENT.
func storeWith(t *testing.T, steps string) *engine.Engine {
	t.Helper()
	e, err := engine.Open(engine.Options{})
	must(t, err)
	t.Cleanup(func() { e.Close() })
	for step := range strings.SplitSeq(steps, ";") {
		entry, err := e.Do(callOf(t, strings.Fields(step)))
		if err != nil || entry.Refusal != nil {
			t.Fatalf("%s: got the error %v and the refusal %v", step, err, entry.Refusal)
		}
	}
	return e
}

func callOf(t *testing.T, words []string) queue.Call {
	switch words[0] {
	case "member":
		return queue.Call{Op: queue.OpMember, ID: words[1], Payload: words[2]}
	case "identity":
		return queue.Call{Op: queue.OpIdentity, ID: words[1], Payload: words[2]}
	case "delete":
		return queue.Call{Op: queue.OpDelete, Source: source, ID: words[1], AutoVersion: true}
	}
	acl := &cloudsearch.ACL{}
	for _, word := range words[1:] {
		if inheritance, parent, ok := strings.Cut(word, "="); ok {
			acl.InheritanceType = cloudsearch.InheritanceType(inheritance)
			acl.InheritFrom = cloudsearch.ItemName(source, parent)
			continue
		}
		principal, err := cloudsearch.ParsePrincipal(word[1:])
		must(t, err)
		if word[0] == '+' {
			acl.Readers = append(acl.Readers, principal)
		} else {
			acl.DeniedReaders = append(acl.DeniedReaders, principal)
		}
	}
	c := queue.Call{Op: queue.OpIndex, Source: source, ID: words[0], AutoVersion: true}
	c.SetDocument(&cloudsearch.Document{ACL: acl})
	return c
}

func readableBy(t *testing.T, e *engine.Engine, person string) (ids []string) {
	must(t, e.Look(func(v *engine.View) error {
		_, err := Readable(t.Context(), v, person, source, func(it queue.Item) { ids = append(ids, it.ID) })
		return err
	}))
	return ids
}

const external, externalGroup = "identitysources/s/users/d/u", "identitysources/s/groups/g"

func TestWhatAnnCanRead(t *testing.T) {
	const mapToAnn, mapToBob = "identity " + external + " Ann@x;", "identity " + external + " bob@x;"
	for _, c := range []struct{ name, steps, want string }{
		{"no readers", "a", ""},
		{"letter case", "member G@x ANN@x; a +Ann@X; b +group:g@X", "a b"},
		{"a denied group beats a named reader", "member g@x ann@x; a +ann@x -group:g@x", ""},
		{"a group given as a user", "member g@x ann@x; a +g@x", ""},
		{"groups in a cycle", "member g@x ann@x; member h@x g@x; member g@x h@x; a +group:h@x", "a"},
		{"unmapped", "a +" + external, ""},
		{"mapped later", "a +" + external + ";" + mapToAnn + "b", "a"},
		{"a changed mapping needs a new index call", mapToBob + "a +" + external + ";" + mapToAnn + "b +" + external, "b"},
		{"an old mapping stays", mapToAnn + "a +" + external + ";" + mapToBob + "b +" + external, "a"},
		{"external member", mapToAnn + "member " + externalGroup + " " + external + "; a +" + externalGroup, "a"},
		{"parent deleted", "p; a +ann@x CHILD_OVERRIDE=p; delete p", ""},
		{"parent indexed later", "a +ann@x CHILD_OVERRIDE=p/q; p/q", "a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := strings.Join(readableBy(t, storeWith(t, c.steps), "ann@x"), " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// lookAt calls use with a Checker and the item a.
func lookAt(t *testing.T, steps string, use func(*Checker, queue.Item, *cloudsearch.Document)) {
	must(t, storeWith(t, steps).Look(func(v *engine.View) error {
		c, err := NewChecker(v)
		must(t, err)
		it, err := v.Item(source, "a")
		must(t, err)
		document, err := v.ReadDocument(it)
		use(c, it, document)
		return err
	}))
}

func TestDecisionsExplainTheChain(t *testing.T) {
	for _, c := range []struct {
		name, steps string
		want        []string
	}{
		{"inherited", "member g@x ann@x; p +group:g@x; a -ann@x PARENT_OVERRIDE=p", []string{
			"ann@x can read a.",
			"1. a: deny, because its denied readers include ann@x",
			"   PARENT_OVERRIDE joins that with permit from p: permit",
			"2. p: permit, because its readers include group:g@x",
		}},
		{"missing parent", "a +everyone BOTH_PERMIT=p", []string{
			"ann@x cannot read a: it inherits from p, which is not indexed, so it is hidden from everyone.",
			"1. a: permit, because its readers include everyone",
		}},
		{"absent", "b", []string{"ann@x cannot read a: it is not indexed."}},
	} {
		t.Run(c.name, func(t *testing.T) {
			lookAt(t, c.steps, func(checker *Checker, it queue.Item, document *cloudsearch.Document) {
				decision, err := checker.Check("ann@x", it, document)
				if got := decision.Lines(); err != nil || !slices.Equal(got, c.want) {
					t.Errorf("got %q and the error %v, want %q", got, err, c.want)
				}
			})
		})
	}
}

func TestHasReader(t *testing.T) {
	for _, c := range []struct {
		name, steps string
		want        bool
	}{
		{"none", "a", false},
		{"the only reader is denied", "a +ann@x -ann@x", false},
		{"denied through a group", "member g@x ann@x; a +ann@x -group:g@x", false},
		{"everyone but one", "a +everyone -ann@x", true},
		{"an unmapped id may be somebody", "a +" + external, true},
		{"two groups may share a member", "p +group:g@x; a +group:h@x BOTH_PERMIT=p", true},
		{"two people are not one", "p +ann@x; a +bob@x BOTH_PERMIT=p", false},
		{"the parent denies the group", "p -group:g@x; a +group:g@x PARENT_OVERRIDE=p", false},
		{"the child overrides that", "p -group:g@x; a +group:g@x CHILD_OVERRIDE=p", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			lookAt(t, c.steps, func(checker *Checker, it queue.Item, document *cloudsearch.Document) {
				if got, err := checker.HasReader(it, document); err != nil || got != c.want {
					t.Errorf("got %v and the error %v, want %v", got, err, c.want)
				}
			})
		})
	}
}

func TestReaders(t *testing.T) {
	for _, c := range []struct{ name, steps, want string }{
		{"its own", "a +ann@x +group:g@x", "[ann@x group:g@x]"},
		{"one is denied", "a +ann@x +bob@x -ann@x", "[bob@x]"},
		{"inherited", "p +ann@x; a +bob@x CHILD_OVERRIDE=p", "[bob@x ann@x]"},
		{"both must permit", "p +ann@x; a +ann@x +bob@x BOTH_PERMIT=p", "[ann@x ann@x]"},
		{"parent gone", "a +ann@x CHILD_OVERRIDE=p", "[]"},
	} {
		must(t, storeWith(t, c.steps).Look(func(v *engine.View) error {
			checker, err := NewChecker(v)
			must(t, err)
			it, err := v.Item(source, "a")
			must(t, err)
			document, err := v.ReadDocument(it)
			must(t, err)
			readers, err := checker.Readers(it, document)
			if fmt.Sprint(readers) != c.want {
				t.Errorf("%s: got %v, want %s", c.name, readers, c.want)
			}
			return err
		}))
	}
}

func TestARewoundViewHasTheACLsAndGroupsOfItsTime(t *testing.T) {
	e := storeWith(t, "p +group:g@x; a CHILD_OVERRIDE=p; member g@x ann@x; a -ann@x CHILD_OVERRIDE=p; delete p")
	for seq, want := range []string{"", "", "", "a p", "p", ""} {
		t.Run(fmt.Sprint("after call ", seq), func(t *testing.T) {
			var ids []string
			must(t, e.Look(func(v *engine.View) error {
				then, err := v.Rewind(t.Context(), uint64(seq))
				must(t, err)
				_, err = Readable(t.Context(), then, "ann@x", source, func(it queue.Item) { ids = append(ids, it.ID) })
				return err
			}))
			if got := strings.Join(ids, " "); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
