package doctor

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
)

// outcome is what a check makes of a case.
type outcome int

const (
	innocent  outcome = iota // no finding
	stillOpen                // no finding, but the verdict says that there will be one
	found
)

type checkCase struct {
	name   string
	script string // see script_test.go
	want   outcome
	// also lists the other mistakes that the script shows. No further one may be found.
	also []Mistake
	// items, severity and says, if set, are the finding's ids, its severity and a part of its message.
	items, severity, says string
}

// runCases runs each case twice, and wants the same verdict. In the second run the journal keeps next to nothing, and
// the doctor starts from its saved state after every statement.
func runCases(t *testing.T, m Mistake, cases []checkCase) {
	t.Parallel()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, engine.Options{})
			f.run(c.script)
			verdict := f.verdict()
			c.check(t, m, verdict)

			forgetful := newFixture(t, engine.Options{JournalCalls: 40})
			all := statements(c.script)
			for i, statement := range all {
				forgetful.run(statement)
				if i%(1+len(all)/mostRestarts) == 0 {
					forgetful.restartDoctor()
				}
			}
			wantSameVerdict(t, forgetful.verdict(), verdict)
		})
	}
}

// mostRestarts keeps long cases quick.
const mostRestarts = 8

// restartDoctor saves the examination, and drops it from memory.
func (f *fixture) restartDoctor() {
	f.verdict()
	x := f.doctor.examiner
	must(f.t, x.save())
	x.examination = nil
}

func (c checkCase) check(t *testing.T, m Mistake, verdict Verdict) {
	t.Helper()
	want := slices.Clone(c.also)
	if c.want == found {
		want = append(want, m)
	}
	wantFindings(t, verdict, want...)
	opens := slices.ContainsFunc(verdict.Open, func(o Open) bool { return o.Becomes == m.String() })
	if c.want == stillOpen && !opens {
		t.Errorf("got nothing that will become %s:\n%s", m, show(verdict))
	}
	i := slices.IndexFunc(verdict.Findings, func(f Finding) bool { return f.Name == m.String() })
	if i < 0 {
		return
	}
	finding := verdict.Findings[i]
	if got := strings.Join(finding.Items, " "); c.items != "" && got != c.items {
		t.Errorf("got the items %q, want %q", got, c.items)
	}
	if c.severity != "" && finding.Severity != c.severity {
		t.Errorf("got the severity %s, want %s", finding.Severity, c.severity)
	}
	if !strings.Contains(finding.Message, c.says) || strings.Contains(finding.Message, "%!") {
		t.Errorf("got the message %q, want it to say %q", finding.Message, c.says)
	}
	if len(finding.Calls) == 0 && verdict.Examined.Calls > 0 {
		t.Errorf("got no calls for %s", m)
	}
}

func wantFindings(t testing.TB, verdict Verdict, mistakes ...Mistake) {
	t.Helper()
	var got, want []string
	for _, f := range verdict.Findings {
		got = append(got, f.Name)
	}
	for _, m := range mistakes {
		want = append(want, m.String())
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(slices.Compact(got), want) {
		t.Errorf("got the findings %v, want %v:\n%s", got, want, show(verdict))
	}
}

func wantSameVerdict(t testing.TB, got, want Verdict) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got the verdict\n%s\nwant\n%s", show(got), show(want))
	}
}

func show(v Verdict) string { return strings.Join(v.Lines(), "\n") }

func TestEveryCheckIsComplete(t *testing.T) {
	names := map[Mistake]bool{}
	for _, c := range checks {
		t.Run(c.mistake.String(), func(t *testing.T) {
			if c.mistake == "" || names[c.mistake] {
				t.Error("want a name of its own")
			}
			names[c.mistake] = true
			for _, sentence := range []string{c.Sign, c.Harm, c.Fix} {
				if !strings.HasSuffix(sentence, ".") {
					t.Errorf("got %q, want Sign, Harm and Fix to be sentences", sentence)
				}
			}
			wantSavedFields(t, reflect.TypeOf(c.newState()))
		})
	}
	files, err := filepath.Glob("checks_*_test.go")
	must(t, err)
	withCases := map[string]bool{}
	for _, file := range files {
		source, err := os.ReadFile(file)
		must(t, err)
		for _, call := range regexp.MustCompile(`runCases\(t, \w+`).FindAllString(string(source), -1) {
			withCases[call] = true
		}
	}
	if len(withCases) != len(checks) {
		t.Errorf("got cases for %d of the %d checks", len(withCases), len(checks))
	}
}

// wantSavedFields looks for the fields that encoding/gob would leave out without a word.
func wantSavedFields(t *testing.T, state reflect.Type) {
	t.Helper()
	switch state.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		wantSavedFields(t, state.Elem())
	case reflect.Struct:
		if reflect.PointerTo(state).Implements(reflect.TypeFor[savedColumn]()) {
			return
		}
		for field := range state.Fields() {
			if !field.IsExported() {
				t.Errorf("got the field %s in %s, want it exported so that it is saved", field.Name, state)
			}
			wantSavedFields(t, field.Type)
		}
	default:
	}
}
