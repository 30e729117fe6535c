package script

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
)

// documentStore is a session on a new store.
type documentStore struct {
	t *testing.T
	*Session
}

func newDocumentStore(t *testing.T) documentStore {
	e, err := engine.Open(engine.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	return documentStore{t, NewSession(app.New(e))}
}

func (s documentStore) last(script string) Result {
	s.t.Helper()
	results := run(s.t, s.Session, script)
	return results[len(results)-1]
}

func (s documentStore) saved() string { return s.last("save -").Script }

const peopleAndDocuments = `
	member staff@x identitysources/i/users/7
	member staff@x cy@x
	identity identitysources/i/users/7 ann@x
	schema "{\"objectDefinitions\":[{\"name\":\"memo\"}]}"
	set strict on
	index d/e readers=staff@x
	index f title=Title text="a \"quoted\"\nline" inherit=d/e denied=cy@x
	index g readers=identitysources/i/users/7
	identity identitysources/i/users/7 bob@x
`

// describe writes all that the commands about documents can see.
func (s documentStore) describe() (all []string) {
	for _, r := range run(s.t, s.Session, "get f\nschema\nreadable ann@x\nreadable bob@x\nreadable cy@x") {
		all = append(all, r.Lines()...)
	}
	must(s.t, s.app.Engine.Look(func(v *engine.View) error {
		strict, err := v.Named(queue.NamedKey{Kind: queue.NamedStrict})
		all = append(all, fmt.Sprint("strict ", strict != ""))
		return err
	}))
	return all
}

func TestDocumentsSurviveUndoAndReplay(t *testing.T) {
	for _, change := range []string{
		"index f title=Other", "delete d/e", "sweep default", "reset", "member staff@x cy@x remove",
		"member staff@x ann@x", "identity identitysources/i/users/7 cy@x", "identity identitysources/i/users/7 remove",
		"schema remove", "set strict off",
	} {
		t.Run(change, func(t *testing.T) {
			s := newDocumentStore(t)
			s.last(peopleAndDocuments + "index h readers=cy@x inherit=g\nindex k readers=staff@x")
			before := s.describe()
			s.last(change)
			after := s.describe()
			if slices.Equal(before, after) {
				t.Fatalf("the change changed nothing of %q", before)
			}
			for _, step := range []struct {
				command string
				want    []string
			}{{"undo", before}, {"redo", after}} {
				s.last(step.command)
				replay := newDocumentStore(t)
				replay.last(s.saved())
				for name, got := range map[string][]string{"store": s.describe(), "replay": replay.describe()} {
					if !slices.Equal(got, step.want) {
						t.Errorf("the %s after %s:\n got %q\nwant %q", name, step.command, got, step.want)
					}
				}
			}
		})
	}
}

func TestASavedScriptKeepsTheACLOfALargeDocument(t *testing.T) {
	for _, c := range []struct {
		name, found string
		size        int
	}{{"too large to send inline", "a", 200 << 10}, {"too large for a line", "", maxLine}} {
		t.Run(c.name, func(t *testing.T) {
			content := base64.StdEncoding.EncodeToString([]byte("needle" + strings.Repeat(" ", c.size)))
			call := queue.Call{Op: queue.OpIndex, Source: FirstSource, ID: "a", Version: "1"}
			call.SetDocument(cloudsearch.ReadDocument([]byte(`{"content":{"contentFormat":"TEXT","inlineContent":"` +
				content + `"},"acl":{"readers":{"gsuitePrincipal":{"gsuiteUserEmail":"ann@x"}}}}`)))
			s := newDocumentStore(t)
			_, err := s.app.Engine.Do(call)
			must(t, err)
			const checks = "expect reads ann@x a\nexpect reads bob@x\nexpect finds ann@x needle "
			newDocumentStore(t).last(s.saved() + checks + c.found)
		})
	}
}

func TestExpectationsAboutAccessCanFail(t *testing.T) {
	s := newDocumentStore(t)
	s.last("index a title=pay readers=ann@x\nindex b%20c title=pay\nindex reads\nexpect reads status=accepted")
	for _, c := range []struct{ expectation, want string }{
		{"can-read bob@x a", "bob@x cannot read a: nothing permits it"},
		{"cannot-read ann@x a", "ann@x can read a"},
		{"cannot-read ann@x typo", "the data source knows no item typo"},
		{"reads bob@x a reads", `bob@x can also read "b c"; bob@x cannot read a`},
		{`finds ann@x pay "b c"`, "ann@x also finds a"},
		{`finds bob@x pay a "b c"`, "bob@x does not find a"},
	} {
		t.Run(c.expectation, func(t *testing.T) {
			command, err := ParseLine("expect " + c.expectation)
			must(t, err)
			r, err := s.Run(t.Context(), command)
			if err != nil || !r.Failed() || r.Message != c.want {
				t.Errorf("got %q and the error %v, want the failure %q", r.Message, err, c.want)
			}
		})
	}
}

func TestBadCommandsAboutDocuments(t *testing.T) {
	for _, c := range []struct{ line, want string }{
		{"index a readers=ann", "not a principal"},
		{"index a inheritance=both_permit", "needs inherit="},
		{"index a inherit=p inheritance=both_permits", "both_permit"},
		{"index a item-type=folder", "item type"},
		{"index a title=" + strings.Repeat("x", 2049), "2048"},
		{"index a title=t document={}", "cannot be combined"},
		{"index a document=[]", "not valid"},
		{"search pay", "not a person"},
		{"search ann@x", "needs a word"},
		{"access ann@x", "needs an id"},
		{"expect can-read ann a", "not a person"},
		{"member g@x", "needs a member"},
		{"schema check", "needs a schema"},
		{`schema ""`, "schema remove"},
		{"set strict maybe", "maybe"},
	} {
		t.Run(fmt.Sprintf("%.40s", c.line), func(t *testing.T) {
			if _, err := ParseLine(c.line); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want one that says %q", err, c.want)
			}
		})
	}
}

func TestSchemaFiles(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"with a BOM and CRLF", "\ufeff{\r\n\"objectDefinitions\": [{\"name\": \"memo\"}]\r\n}\r\n", "is stored"},
		{"empty", "", "is not JSON"},
		{"cut short", `{"objectDefinitions":[`, "is not JSON"},
		{"with an unknown field", `{"objects":[]}`, `unknown field "objects"`},
		{"too large", strings.Repeat(" ", maxSchemaFile+1), "over the limit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "schema.json")
			must(t, os.WriteFile(path, []byte(c.content), 0o600))
			if got := newDocumentStore(t).last("schema file=" + text.Word(path)).Text[0]; !strings.Contains(got, c.want) {
				t.Errorf("got %q, want it to say %q", got, c.want)
			}
		})
	}
}
