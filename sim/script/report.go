package script

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/text"
)

// Report prints the results of a script, and counts what went wrong.
type Report struct {
	Out, Problems io.Writer
	JSON          bool
	// Rules adds the ids of the rules that took effect to each result. JSON always has them.
	Rules bool

	failed int // expectations
	// uncovered holds the traits of each refused command that no expect has covered.
	uncovered []traits
	// coverable says that the last of them is the newest refusal, which an expect may still cover.
	coverable bool
}

// Add prints a result.
func (r *Report) Add(result Result) error {
	switch {
	case result.Failed():
		r.failed++
	case !result.OK:
		r.uncovered, r.coverable = append(r.uncovered, result.traits), true
	case result.traits.has(expectsRefusal) && r.coverable:
		r.uncovered, r.coverable = r.uncovered[:len(r.uncovered)-1], false
	}
	for _, warning := range result.Warnings {
		fmt.Fprintf(r.Problems, "line %d: warning: %s\n", result.Line, text.Safe(warning))
	}
	if result.Failed() || !result.OK && result.traits.has(usesFile) {
		fmt.Fprintf(r.Problems, "line %d: %s: %s\n", result.Line, text.Safe(result.Command), text.Safe(result.Message))
	}
	if r.JSON {
		return text.WriteJSON(r.Out, result)
	}
	lines := slices.Insert(result.Lines(), 0, "> "+text.Safe(result.Command))
	if r.Rules && result.Evidence != "" {
		lines = append(lines, "["+text.Safe(result.Evidence)+"]")
	}
	_, err := fmt.Fprintln(r.Out, strings.Join(lines, "\n  "))
	return err
}

// WarnOfUnfiredFaults names each fault that never fired, since a test that relied on it proved nothing.
func (r *Report) WarnOfUnfiredFaults(d *faults.Debugger) {
	for _, warning := range d.UnfiredWarnings() {
		fmt.Fprintln(r.Problems, "warning:", warning)
	}
}

// Err is an error if a command such as save was refused, and no expect covered that.
func (r *Report) Err() error {
	ofFiles := slices.DeleteFunc(slices.Clone(r.uncovered), func(t traits) bool { return !t.has(usesFile) })
	if len(ofFiles) == 0 {
		return nil
	}
	return fmt.Errorf("%s could not be saved or read", text.Count(len(ofFiles), "file"))
}

// Close prints the counts, and reports whether every expectation held and Err is nil.
func (r *Report) Close() (passed bool) {
	if len(r.uncovered) > 0 {
		fmt.Fprintf(r.Problems, "%s not covered by an expect\n", text.Count(len(r.uncovered), "refusal"))
	}
	if r.failed > 0 {
		fmt.Fprintf(r.Problems, "%s failed\n", text.Count(r.failed, "expectation"))
	}
	return r.failed == 0 && r.Err() == nil
}
