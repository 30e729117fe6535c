package harness

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/outfile"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/script"
)

// Failure is a check that failed, with the shortest history in which it does.
type Failure struct {
	Seed  int   `json:"seed"`
	Check Check `json:"check"`
	// Items holds the ids concerned, with their percent-escapes undone, or the paths of files that have no item.
	Items []string `json:"items"`
	// Schedule has an entry for each fault that the failure needs.
	Schedule []string `json:"schedule"`
	// Hazards names those of the repository that the failure needs.
	Hazards []string `json:"hazards"`
	Message string   `json:"message"`
	// Story tells the history: the changes, the faults and the runs.
	Story []string `json:"story"`
	// Details gives causes from the calls. Unlike the above it may differ between two tests, as labels and times do.
	Details  []string         `json:"details"`
	Findings []doctor.Finding `json:"findings,omitempty"`
	Access   []AccessChange   `json:"access,omitempty"`
	// Output is the end of what the connector printed.
	Output []string `json:"output"`
	// Repeat is a shell command that shows the failure again.
	Repeat string `json:"repeat"`
	// Record is the path of a script that indexq open steps through, or empty if it could not be saved.
	Record string `json:"record,omitempty"`

	shortened bool
	program   string
	// open is Repeat with the workbench.
	open string
}

// failureOf also saves the record.
func (t *tester) failureOf(o *outcome, shortened bool) Failure {
	t.reported = o
	v := o.violation
	f := Failure{
		Seed:      o.history.seed,
		Check:     v.check,
		Items:     v.names,
		Message:   v.message,
		Story:     slices.Concat(o.story()...),
		Details:   slices.Clip(v.details),
		Findings:  v.findings,
		Access:    v.access,
		Output:    v.output,
		Repeat:    t.repeatCommand(o.history.seed),
		shortened: shortened,
		open:      t.repeatCommand(o.history.seed, "--open"),
		program:   t.options.Program,
	}
	for _, st := range o.history.faults() {
		f.Schedule = append(f.Schedule, st.describe(o.trace.displayID))
	}
	if shortened {
		f.Hazards = namesOf(o.trace.hazards())
	}
	if f.Output == nil {
		f.Output = o.lastOutput()
	}
	var err error
	f.Record, err = t.saveRecord(o)
	if err != nil {
		f.Details = append(f.Details, "The record could not be saved: "+text.Safe(err.Error()))
	}
	return f
}

func (s step) describe(displayID func(string) string) string {
	safeID := func(id string) string { return text.Safe(displayID(id)) }
	return fmt.Sprintf("round %d: %s", s.round, s.fault.describe(safeID))
}

// addCauses says of the first few differences what the store knows of them.
func (o *outcome) addCauses(ctx context.Context, view *engine.View) error {
	v := o.violation
	// The record numbers its calls anew.
	causes := causeFinder{view: view, bySource: map[string]*diff.Causes{}, withoutNumbers: true}
	for _, d := range v.differences[:min(len(v.differences), shownItems)] {
		why, _, err := causes.of(ctx, d)
		if err != nil {
			return err
		}
		v.details = append(v.details, text.Brief(o.trace.displayID(d.ID))+": "+why)
	}
	return nil
}

// lastOutput prefers the last run with a fault, where the harm began, to those after it, which rarely say anything.
func (o *outcome) lastOutput() (last []string) {
	for _, run := range slices.Backward(o.trace.runs) {
		if len(run.output) > 0 && run.fault != nil {
			return run.output
		}
		if len(last) == 0 {
			last = run.output
		}
	}
	return last
}

const andRuns = ", and the connector runs"

// story returns, for each run, the lines that lead up to it and tell it.
func (o *outcome) story() [][]string {
	runs := o.trace.runs
	chapters := make([][]string, len(runs))
	nextRound := 0
	for i, run := range runs {
		say := func(round int, format string, args ...any) {
			chapters[i] = append(chapters[i], fmt.Sprintf("round %d: ", round)+fmt.Sprintf(format, args...))
		}
		for ; nextRound < run.round; nextRound++ {
			say(nextRound, "%s", o.changesOf(nextRound))
		}
		switch {
		case nextRound == run.round:
			say(run.round, "%s"+andRuns, o.changesOf(run.round))
			nextRound++
		case run.fault == nil && runs[i-1].fault != nil:
			say(run.round, "the connector runs again, with no fault")
		default:
			say(run.round, "the connector runs again")
		}
		if run.fault != nil {
			chapters[i] = append(chapters[i], step{run.round, run.fault}.describe(o.trace.displayID))
			if run.fault.kind() == midRun {
				say(nextRound, "%s", o.changesOf(nextRound))
				nextRound++
			}
		}
		if !run.endedWell() && run.ending != killed {
			say(run.round, "the connector %s", run.howItEnded())
		}
	}
	return chapters
}

// changesOf tells all changes of a round if they are few, and else those of the files concerned.
func (o *outcome) changesOf(round int) string {
	files := o.trace.truths[round].files
	switch {
	case files == nil && round == 0:
		return "the repository is built"
	case files == nil:
		return "the repository changes"
	case round == 0:
		return describeFirstFiles(files)
	}
	changes := files.changes
	if len(changes) > shownItems {
		changes = files.changesTo(o.violation.files)
	}
	var sentences []string
	for _, c := range changes {
		sentences = append(sentences, c.String())
	}
	return listChanges(sentences, len(files.changes))
}

// listChanges joins the first few sentences, and says how many more changes the total has.
func listChanges(sentences []string, total int) string {
	sentences = sentences[:min(len(sentences), shownItems)]
	if more := total - len(sentences); more > 0 {
		sentences = append(sentences, "the repository has "+text.Count(more, "other change"))
	}
	return cmp.Or(strings.Join(sentences, ", "), "nothing changes")
}

func describeFirstFiles(files *fileTruth) string {
	sentence := "the repository is built with " + text.Count(len(files.files), "file")
	var paths []string
	for _, c := range files.changes[repo.Bystanders:] {
		paths = append(paths, c.ID)
	}
	if len(paths) == 0 || len(paths) > shownItems {
		return sentence
	}
	return sentence + ", among them " + strings.Join(paths, " and ")
}

func (o *outcome) recordOf(ctx context.Context, view *engine.View, output *app.Output) ([]byte, error) {
	v := o.violation
	focus := script.Focus{Misses: true, Captions: map[uint64][]string{}, Output: output}
	// A finding may rest on any call. For the other checks, a few items tell a long story in far fewer steps.
	const fewCalls = 100
	if view.Seq > fewCalls && v.check != Finding && len(v.items) > 0 && v.items[0].Source != "" {
		focus.Source = v.items[0].Source
		for _, item := range v.items[:min(len(v.items), shownItems)] {
			if item.Source == focus.Source {
				focus.IDs = append(focus.IDs, item.ID)
			}
		}
	}
	for i, chapter := range o.story() {
		firstCall := o.trace.runs[i].firstCall
		focus.Captions[firstCall] = append(focus.Captions[firstCall], chapter...)
	}
	var out bytes.Buffer
	fmt.Fprintln(&out, "title", text.Word(fmt.Sprintf("Seed %d: %s", o.history.seed, v.check)))
	fmt.Fprintln(&out, "show calls")
	_, err := script.Record(context.WithoutCancel(ctx), &out, view, focus)
	fmt.Fprintln(&out, "say", text.Word(v.message))
	if v.check == Finding { // some rest on real time, which a replay does not have
		fmt.Fprintln(&out, "show doctor\nsay", text.Word(strings.Join(v.details, " ")))
	}
	return out.Bytes(), err
}

// saveRecord replaces the record of an earlier test with the same seed and check, unless somebody has edited it.
func (t *tester) saveRecord(o *outcome) (path string, err error) {
	if o.recordErr != nil || t.savesNoRecord {
		return "", o.recordErr
	}
	path = filepath.Join(t.options.RecordDir, fmt.Sprintf("indexq-seed-%d-%s.iq", o.history.seed, o.violation.check))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return outfile.Script.WriteFree(path, o.record)
}

func (t *tester) repeatCommand(seed int, flags ...string) string {
	words := slices.Concat([]string{t.options.Program, "test"}, flags, []string{"--seed", fmt.Sprint(seed)})
	if t.options.Reversed != 0 {
		words = append(words, "--reverse", strings.Join(t.options.Reversed.IDs(), ","))
	}
	words = slices.Concat(words, t.options.RepeatFlags, []string{"--"}, t.options.Command)
	for i, word := range words {
		words[i] = text.ShellWord(word)
	}
	return strings.Join(words, " ")
}
