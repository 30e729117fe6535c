package script

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/text"
)

func TestReport(t *testing.T) {
	unwritable := "save " + text.Word(filepath.Join(t.TempDir(), "missing", "saved.iq"))
	for _, c := range []struct {
		name, script, wantProblems string
		wantPassed, wantErr        bool
	}{
		{name: "success", script: "push a", wantPassed: true},
		{name: "a refusal", script: "get a", wantProblems: "1 refusal not covered", wantPassed: true},
		{name: "a covered refusal", script: "get a; expect refused not_found; expect refused not_found", wantPassed: true},
		{name: "a failed expect", script: "push a; expect a absent", wantProblems: "line 2: expect a absent: a is"},
		{name: "a warning", script: "push 'a'", wantProblems: "line 1: warning: the quotation", wantPassed: true},
		{name: "a refused save", script: unwritable + "; push a", wantProblems: "cannot save", wantErr: true},
		{name: "a save of an unknown id", script: "save - a", wantProblems: "no call in data source", wantErr: true},
		{
			name:         "a refused save that was expected",
			script:       unwritable + "; expect refused failed_precondition",
			wantProblems: "cannot save",
			wantPassed:   true,
		},
		{name: "a fault that never fired", script: "fault 503; fault clear", wantProblems: "never", wantPassed: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			var out, problems strings.Builder
			report := Report{Out: &out, Problems: &problems}
			s := newTestSession(t)
			must(t, s.RunAll(t.Context(), mustParse(t, lines(c.script)), report.Add))
			report.WarnOfUnfiredFaults(s.app.Debugger)
			if passed, err := report.Close(), report.Err(); passed != c.wantPassed || (err != nil) != c.wantErr {
				t.Errorf("got passed %v and the error %v; want %v, and an error: %v", passed, err, c.wantPassed, c.wantErr)
			}
			if got := problems.String(); !strings.Contains(got, c.wantProblems) || c.wantProblems == "" && got != "" {
				t.Errorf("got the problems %q, want %q", got, c.wantProblems)
			}
			if strings.Contains(out.String(), "documented") {
				t.Errorf("got %q, want no rule codes", out.String())
			}
		})
	}
}
