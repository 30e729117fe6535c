package harness

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
)

// Failure is a check that failed, with the shortest history in which it does.
type Failure struct {
	Seed  int   `json:"seed"`
	Check Check `json:"check"`
	// Items holds the ids concerned, with their percent-escapes undone.
	Items []string `json:"items"`
	// Schedule has an entry for each fault that the failure needs.
	Schedule []string `json:"schedule"`
	Message  string   `json:"message"`
	// Story tells the history: the changes, the faults and the runs.
	Story []string `json:"story"`
	// Details gives causes from the calls. Unlike the above it may differ between two tests, as labels and times do.
	Details  []string         `json:"details"`
	Findings []doctor.Finding `json:"findings,omitempty"`
	// Access says who gained or lost access to the items that both the index and the reference hold.
	Access []AccessChange `json:"access,omitempty"`
	// Output is the end of what the connector printed.
	Output []string `json:"output"`
	// Repeat is a shell command that shows the failure again.
	Repeat string `json:"repeat"`
	// Record is the path of a script that indexq open steps through, or empty if it could not be saved.
	Record string `json:"record,omitempty"`
}

func (s *seedTest) failure(o *outcome, v violation) Failure {
	f := Failure{
		Seed:     s.seed,
		Check:    v.check,
		Items:    s.names(v.items),
		Schedule: []string{},
		Message:  v.message,
		Story:    []string{},
		Details:  append([]string{}, v.details...),
		Findings: v.findings,
		Access:   v.access,
		Output:   v.output,
		Repeat:   s.repeatCommand(),
	}
	for _, fault := range o.history.faults {
		f.Schedule = append(f.Schedule, s.describe(fault))
	}
	for _, chapter := range s.story(o, v) {
		f.Story = append(f.Story, chapter...)
	}
	if f.Output == nil {
		f.Output = o.lastOutput()
	}
	var err error
	f.Record, err = s.save(o.records[v.check], v.check)
	if err != nil {
		f.Details = append(f.Details, "The record could not be saved: "+text.Safe(err.Error()))
	}
	return f
}

// lastOutput prefers the last spoiled run, where the harm began, to the runs of the calm, which rarely say anything.
func (o *outcome) lastOutput() []string {
	last := []string{}
	for _, run := range slices.Backward(o.runs) {
		if len(run.output) > 0 && run.phase == inRound && len(o.history.faultsIn(run.round)) > 0 {
			return run.output
		}
		if len(last) == 0 {
			last = run.output
		}
	}
	return last
}

// story returns, for each run of the outcome, the lines that lead up to it and tell it.
func (s *seedTest) story(o *outcome, v violation) [][]string {
	chapters := make([][]string, len(o.runs))
	names := s.names(v.items)
	nextRound := 0
	for i, run := range o.runs {
		if run.phase == inCalm {
			if o.runs[i-1].phase != inCalm {
				chapters[i] = []string{"calm: the connector runs again with no fault, " + timesWord(len(o.runs)-i)}
			}
			continue
		}
		for ; nextRound <= run.round; nextRound++ {
			line := fmt.Sprintf("round %d: %s", nextRound, s.changesOf(nextRound, names))
			if nextRound == run.round {
				line += ", and the connector runs"
			}
			chapters[i] = append(chapters[i], line)
		}
		for _, f := range o.history.faultsIn(run.round) {
			chapters[i] = append(chapters[i], s.describe(f))
		}
		if end := endOf(run); end != "" {
			chapters[i] = append(chapters[i], fmt.Sprintf("round %d: the connector %s", run.round, end))
		}
	}
	return chapters
}

func timesWord(n int) string { return [...]string{"once", "twice", "three times"}[n-1] }

func endOf(run playedRun) string {
	switch {
	case run.ending == outlasted:
		return "was still retrying, and was killed"
	case run.ending == outOfTime || run.ending == endless:
		return "did not end, and was killed"
	case run.ending == exited && run.exit.Status != 0:
		return run.exit.String()
	}
	return ""
}

// changesOf tells what a round did to the named items, where their ids show which files they are.
func (s *seedTest) changesOf(round int, names []string) string {
	if round == 0 {
		return "the repository is built"
	}
	var changes []string
	if s.fileChanges != nil && len(names) <= shownItems {
		for _, change := range s.fileChanges[round] {
			concerns := func(name string) bool {
				return strings.HasSuffix(name, change.path) ||
					change.action == renamed && strings.HasSuffix(name, change.newPath)
			}
			if slices.ContainsFunc(names, concerns) {
				changes = append(changes, change.String())
			}
		}
	}
	if len(changes) == 0 || len(changes) > shownItems {
		return "the repository changes"
	}
	return strings.Join(changes, ", ")
}

func (s *seedTest) repeatCommand() string {
	words := []string{"indexq", "test", "--seed", fmt.Sprint(s.seed)}
	if s.options.Reversed != 0 {
		words = append(words, "--reverse", strings.Join(s.options.Reversed.IDs(), ","))
	}
	words = slices.Concat(words, s.options.RepeatFlags, []string{"--"}, s.options.Command)
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes a word for a POSIX shell.
func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
