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
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/script"
)

// Failure is a check that failed, with the history in which it does. A report has the shortest such history.
type Failure struct {
	Seed  int   `json:"seed"`
	Check Check `json:"check"`
	// Items holds the ids concerned, with their percent-escapes undone, or the paths of files that have no item.
	Items []string `json:"items"`
	// Schedule has an entry for each fault that the failure needs.
	Schedule []string `json:"schedule"`
	// Hazards names those of the repository that the failure needs.
	Hazards []string `json:"hazards"`
	// Message is the same whenever the history is played.
	Message string `json:"message"`
	// Story tells the history: the changes, the faults and the runs.
	Story []string `json:"story"`
	// Details gives causes from the calls. Unlike the above it may differ between two tests, as labels and times do.
	Details  []string         `json:"details"`
	Findings []doctor.Finding `json:"findings,omitempty"`
	Access   []AccessChange   `json:"access,omitempty"`
	// Output is the end of what the connector printed, in the run that tells most.
	Output []string `json:"output"`
	// Repeat is a shell command that shows the failure again.
	Repeat string `json:"repeat"`
	// Record is the path of a script that indexq open steps through, or empty if it could not be saved.
	Record string `json:"record,omitempty"`

	// keys are the items that the store knows, and files the numbers of those of the built-in folder.
	keys  []queue.ItemKey
	files []int
	// differences are those whose causes the store can tell.
	differences []difference
	// inReference says that only the run from nothing is wrong.
	inReference bool
	// final says that the history is not to be played again: the connector hangs, or never calls indexq.
	final bool
	// record is a script that replays the calls behind the failure, with the story as its captions.
	record    []byte
	recordErr error

	shortened bool
	program   string
	// open is Repeat with the workbench.
	open string
}

// tellFailure adds to what a check has found, if it has. Causes and records come from the store, so it cannot wait.
func (b *branch) tellFailure(ctx context.Context) error {
	f := b.failure
	if f == nil {
		return nil
	}
	f.Seed, f.program = b.history.seed, b.options.Program
	f.Repeat, f.open = b.repeatCommand(f.Seed), b.repeatCommand(f.Seed, "--open")
	f.Story = slices.Concat(b.story()...)
	for _, st := range withFaults(b.played) {
		f.Schedule = append(f.Schedule, b.describeStep(st))
	}
	if f.Output == nil {
		f.Output = b.lastOutput()
	}
	return b.app.Engine.Look(func(view *engine.View) error {
		f.record, f.recordErr = b.recordOf(ctx, view)
		causes := diff.NewCauses(context.WithoutCancel(ctx), view)
		causes.WithoutNumbers = true // the record numbers its calls anew
		for _, d := range f.differences[:min(len(f.differences), shownItems)] {
			why, _ := d.cause(causes, view)
			f.Details = append(f.Details, text.Brief(b.displayID(d.ID))+": "+why)
		}
		return nil
	})
}

// reportedFailure returns a copy of the failure for a report, and saves its record.
func (p *playback) reportedFailure(shortened bool) Failure {
	f := *p.failure
	f.shortened, f.Details = shortened, slices.Clip(f.Details)
	if shortened {
		f.Hazards = namesOf(p.trace().hazards())
	}
	var err error
	f.Record, err = p.saveRecord(f)
	if err != nil {
		f.Details = append(f.Details, "The record could not be saved: "+text.Safe(err.Error()))
	}
	return f
}

func (s *session) describeStep(st step) string {
	return fmt.Sprintf("round %d: %s", st.round, s.describeFault(st.fault))
}

// cause returns what the comparison and the store know of a difference.
func (d difference) cause(causes *diff.Causes, view *engine.View) (why string, item queue.ItemKey) {
	source := cmp.Or(d.source, append(view.Sources(), script.FirstSource)[0])
	found := causes.ItemFor(source, d.Difference)
	switch {
	case d.why != "" && d.Kind == diff.Missing:
		found.Why = text.Safe(d.why)
	case d.why != "":
		found.Why = text.Safe(d.why) + "; " + found.Why
	case d.against == theFiles && d.Kind == diff.Missing && strings.HasPrefix(found.Why, "never mentioned"):
		found.Why = "no item has its name or its text" // the id need not be the path
	}
	return found.Why, queue.ItemKey{Source: source, ID: found.StoredID}
}

// lastOutput prefers the last run with a fault, where the harm began, to those after it, which rarely say anything.
func (p *playback) lastOutput() (last []string) {
	for _, run := range slices.Backward(p.runs) {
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
func (p *playback) story() [][]string {
	runs := p.runs
	chapters := make([][]string, len(runs))
	nextRound := 0
	for i, run := range runs {
		say := func(round int, format string, args ...any) {
			chapters[i] = append(chapters[i], fmt.Sprintf("round %d: ", round)+fmt.Sprintf(format, args...))
		}
		for ; nextRound < run.round; nextRound++ {
			say(nextRound, "%s", p.changesOf(nextRound))
		}
		switch {
		case nextRound == run.round:
			say(run.round, "%s"+andRuns, p.changesOf(run.round))
			nextRound++
		case run.fault == nil && runs[i-1].fault != nil:
			say(run.round, "the connector runs again, with no fault")
		default:
			say(run.round, "the connector runs again")
		}
		if run.fault != nil {
			chapters[i] = append(chapters[i], p.describeStep(step{run.round, run.fault}))
			if run.fault.kind == midRun {
				say(nextRound, "%s", p.changesOf(nextRound))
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
func (p *playback) changesOf(round int) string {
	files := p.truths[round].files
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
		changes = files.changesTo(p.failure.files)
	}
	return listChanges(namesOf(changes), len(files.changes))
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

func (b *branch) recordOf(ctx context.Context, view *engine.View) ([]byte, error) {
	f := b.failure
	focus := script.Focus{Misses: true, Captions: map[uint64][]string{}, Output: &b.app.Output}
	// A finding may rest on any call. For the other checks, a few items tell a long story in far fewer steps.
	const fewCalls = 100
	if view.Seq > fewCalls && f.Check != Finding && len(f.keys) > 0 && f.keys[0].Source != "" {
		focus.Source = f.keys[0].Source
		for _, item := range f.keys[:min(len(f.keys), shownItems)] {
			if item.Source == focus.Source {
				focus.IDs = append(focus.IDs, item.ID)
			}
		}
	}
	for i, chapter := range b.story() {
		firstCall := b.runs[i].firstCall
		focus.Captions[firstCall] = append(focus.Captions[firstCall], chapter...)
	}
	var out bytes.Buffer
	fmt.Fprintln(&out, "title", text.Word(fmt.Sprintf("Seed %d: %s", f.Seed, f.Check)))
	fmt.Fprintln(&out, "show calls")
	_, err := script.Record(context.WithoutCancel(ctx), &out, view, focus)
	fmt.Fprintln(&out, "say", text.Word(f.Message))
	if f.Check == Finding { // some rest on real time, which a replay does not have
		fmt.Fprintln(&out, "show doctor\nsay", text.Word(strings.Join(f.Details, " ")))
	}
	return out.Bytes(), err
}

// saveRecord replaces the record of an earlier test with the same seed and check, unless somebody has edited it.
func (t *tester) saveRecord(f Failure) (path string, err error) {
	if f.recordErr != nil || t.onScreen && t.options.RecordDir == "" {
		return "", f.recordErr
	}
	path = filepath.Join(t.options.RecordDir, fmt.Sprintf("indexq-seed-%d-%s.iq", f.Seed, f.Check))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return outfile.Script.WriteFree(path, f.record)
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
