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

	failed     int // expectations
	uncovered  int // refusals that no expect covered
	fileErrors int // those of them that were of a command that reads or writes a file
	// lastRefusal is the newest refusal, until an expect covers it.
	lastRefusal *Result
}

// Add prints a result.
func (r *Report) Add(result Result) error {
	r.count(result)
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

func (r *Report) count(result Result) {
	switch {
	case result.Failed():
		r.failed++
	case !result.OK:
		r.lastRefusal = &result
		r.countLastRefusal(1)
	case result.traits.has(expectsRefusal) && r.lastRefusal != nil:
		r.countLastRefusal(-1)
		r.lastRefusal = nil
	}
}

func (r *Report) countLastRefusal(by int) {
	r.uncovered += by
	if r.lastRefusal.traits.has(usesFile) {
		r.fileErrors += by
	}
}

// WarnOfUnfiredFaults names each fault that never fired, since a test that relied on it proved nothing.
func (r *Report) WarnOfUnfiredFaults(d *faults.Debugger) {
	for _, warning := range d.UnfiredWarnings() {
		fmt.Fprintln(r.Problems, "warning:", warning)
	}
}

// Err is an error if a command such as save was refused, and no expect covered that.
func (r *Report) Err() error {
	if r.fileErrors == 0 {
		return nil
	}
	return fmt.Errorf("%s could not be saved or read", text.Count(r.fileErrors, "file"))
}

// Close prints the counts, and reports whether every expectation held and Err is nil.
func (r *Report) Close() (passed bool) {
	if r.uncovered > 0 {
		fmt.Fprintf(r.Problems, "%s not covered by an expect\n", text.Count(r.uncovered, "refusal"))
	}
	if r.failed > 0 {
		fmt.Fprintf(r.Problems, "%s failed\n", text.Count(r.failed, "expectation"))
	}
	return r.failed == 0 && r.fileErrors == 0
}
