package harness

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
)

// TestReport is the verdict of a test.
type TestReport struct {
	OK bool `json:"ok"`
	// Seeds is how many seeds were judged, from FirstSeed on. Only the last can have failed.
	Seeds     int       `json:"seeds"`
	Failures  []Failure `json:"failures"`
	FirstSeed int       `json:"firstSeed"`
	Rounds    int       `json:"rounds"`
	// Hazards lists those that the test met. NotMet gives the reason for each of the others.
	Hazards []string          `json:"hazards"`
	NotMet  map[string]string `json:"notMet"`
	// Covered lists the pairs of fault and call that fired. NotCovered lists the others that fit the connector.
	Covered    []Pair `json:"covered"`
	NotCovered []Pair `json:"notCovered"`
	// NotSeen says what a clean verdict does not vouch for.
	NotSeen []string `json:"notSeen"`
	// Repeated holds the repeated ids of the listing that had the most.
	Repeated diff.Repeats `json:"repeated,omitzero"`
	// Guesses is nil unless they were asked for and the verdict is clean. They do not change the verdict.
	Guesses []GuessResult `json:"guesses,omitempty"`

	// These differ from one test to the next, since the seeds after a failure are cut off wherever they are.
	Runs     int           `json:"-"`
	Duration time.Duration `json:"-"`

	seeds []*seedResult
}

// Pair is a kind of fault at a kind of call: the unit in which a verdict says what it covered.
type Pair struct {
	Fault string   `json:"fault"`
	Call  callKind `json:"call"`
}

func (t *tester) summarize(seeds []*seedResult) (TestReport, evidence) {
	report := TestReport{Seeds: len(seeds), FirstSeed: t.options.FirstSeed, Rounds: t.options.Rounds, seeds: seeds}
	all := newEvidence()
	for _, s := range seeds {
		all.add(s.seen)
	}
	report.NotMet = map[string]string{}
	for _, h := range Hazards() {
		if all.hazards[h] {
			report.Hazards = append(report.Hazards, h)
		} else {
			report.NotMet[h] = cmp.Or(t.off[h], "no seed had the rounds or the calls for it")
		}
	}
	for _, p := range possiblePairs(slices.Sorted(maps.Keys(all.kinds))) {
		if all.covered[p] {
			report.Covered = append(report.Covered, p)
		} else if t.isOn(p.Fault) {
			report.NotCovered = append(report.NotCovered, p)
		}
	}
	report.NotSeen = slices.Concat(all.notSeen(), t.notCompared(all))
	report.Repeated = all.repeated
	return report, all
}

// possiblePairs returns every pair that fits a connector that makes these kinds of call.
func possiblePairs(calls []callKind) (pairs []Pair) {
	if len(calls) == 0 {
		return nil
	}
	for _, kind := range faultsOfCalls {
		for _, call := range append(slices.Clip(calls), everyCall) {
			if fits(kind, call) {
				pairs = append(pairs, Pair{kind.String(), call})
			}
		}
	}
	return pairs
}

// Lines writes the report for a reader.
func (r TestReport) Lines() []string {
	if r.OK {
		return r.passLines()
	}
	return r.Failures[0].lines()
}

func (r TestReport) passLines() []string {
	lines := []string{fmt.Sprintf("PASSED: %s of %s, %s of the connector in %s", text.Count(r.Seeds, "seed"),
		text.Count(r.Rounds, "round"), text.Count(r.Runs, "run"), r.Duration.Round(100*time.Millisecond))}
	lines = append(lines, section("Hazards met:", inRows("", r.Hazards))...)
	lines = append(lines, section("Hazards not met:", r.notMetLines())...)
	pairs := len(r.Covered) + len(r.NotCovered)
	covered := fmt.Sprintf("Covered %d of %d pairs of fault and call:", len(r.Covered), pairs)
	lines = append(lines, section(covered, pairLines(r.Covered))...)
	lines = append(lines, section("Not covered (try more seeds):", pairLines(r.NotCovered))...)
	return slices.Concat(lines, section("Not seen:", r.NotSeen), guessLines(r.Guesses))
}

func (r TestReport) notMetLines() (lines []string) {
	byReason := map[string][]string{}
	for _, h := range Hazards() {
		if reason := r.NotMet[h]; reason != "" {
			byReason[reason] = append(byReason[reason], h)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		if names := byReason[reason]; len(names) <= 5 {
			lines = append(lines, reason+": "+strings.Join(names, ", "))
		} else {
			lines = slices.Concat(lines, []string{reason + ":"}, inRows("  ", names))
		}
	}
	return lines
}

// inRows lists names in lines that fit a narrow terminal.
func inRows(indent string, names []string) (lines []string) {
	for row := range slices.Chunk(names, 5) {
		lines = append(lines, indent+strings.Join(row, ", "))
	}
	return lines
}

// section returns the lines indented under their heading, or nothing if there are none.
func section(heading string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	indented := []string{"", heading}
	for _, line := range lines {
		indented = append(indented, "  "+line)
	}
	return indented
}

// pairLines gives each kind of fault one line. The pairs of one kind are next to each other.
func pairLines(pairs []Pair) (lines []string) {
	for i, p := range pairs {
		if i > 0 && pairs[i-1].Fault == p.Fault {
			lines[len(lines)-1] += ", " + string(p.Call)
		} else {
			lines = append(lines, fmt.Sprintf("%-17s %s", p.Fault, p.Call))
		}
	}
	return lines
}

func (f Failure) lines() []string {
	lines := []string{fmt.Sprintf("FAILED: %s, on seed %d", f.Check, f.Seed), "  " + f.Message}
	for _, detail := range f.Details {
		lines = append(lines, "  "+detail)
	}
	heading := "The story:"
	switch {
	case f.shortened && len(f.Schedule) > 0:
		heading = fmt.Sprintf("The shortest story needs %s:", text.Count(len(f.Schedule), "fault"))
	case f.shortened:
		heading = "The shortest story needs no fault:"
	}
	lines = append(lines, section(heading, f.Story)...)
	// A connector that skips some files on purpose fails with no fault.
	if len(f.Hazards) > 0 && len(f.Schedule) == 0 {
		names := strings.Join(f.Hazards, ",")
		lines = append(lines, "", fmt.Sprintf("It needs the hazard %s. If the connector leaves that out on purpose, "+
			"add --without %s.", strings.Join(f.Hazards, " and the hazard "), names))
	}
	lines = append(lines, section("The connector's last output:", f.Output)...)
	lines = append(lines, "", "Repeat it:       "+f.Repeat)
	if f.open != "" {
		lines = append(lines, "Debug it:        "+f.open)
	}
	if f.Record != "" {
		lines = append(lines, "Step through it: "+text.ShellWord(f.program)+" open "+text.ShellWord(f.Record))
	}
	return lines
}
