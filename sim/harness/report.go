package harness

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/doctor"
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
	// Covered lists the pairs of fault and call that fired. NotCovered lists the others that fit the connector.
	Covered    []Pair `json:"covered"`
	NotCovered []Pair `json:"notCovered"`
	// NotSeen says what a clean verdict does not vouch for.
	NotSeen []string `json:"notSeen"`
	// Repeated holds the repeated ids of the listing that had the most. They do not change the verdict.
	Repeated diff.Repeats `json:"repeated,omitzero"`
	// Guesses is nil unless they were asked for and the verdict is clean. They do not change the verdict.
	Guesses []GuessResult `json:"guesses,omitempty"`

	// These differ from one test to the next, since the seeds after a failure are cut off wherever they are.
	Runs     int           `json:"-"`
	Duration time.Duration `json:"-"`
}

// Pair is a kind of fault at a kind of call.
type Pair struct {
	Fault string `json:"fault"`
	Call  string `json:"call"`
}

func (p pair) exported() Pair { return Pair{Fault: faultKinds[p.fault].name, Call: string(p.call)} }

func summarize(o TestOptions, seeds []*seedTest) TestReport {
	report := TestReport{
		Seeds:      len(seeds),
		Failures:   []Failure{},
		FirstSeed:  o.FirstSeed,
		Rounds:     o.Rounds,
		Covered:    []Pair{},
		NotCovered: []Pair{},
	}
	var all evidence
	var unstable []string
	for _, s := range seeds {
		all.add(s.seen)
		unstable = append(unstable, s.unstableFields()...)
	}
	for _, p := range possiblePairs(sortedSet(all.kinds)) {
		if slices.Contains(all.covered, p) {
			report.Covered = append(report.Covered, p.exported())
		} else {
			report.NotCovered = append(report.NotCovered, p.exported())
		}
	}
	report.NotSeen = slices.Concat(all.notSeen(o), all.notCompared(o, sortedSet(unstable)))
	report.Repeated = all.repeated
	return report
}

func (e *evidence) add(other evidence) {
	e.kinds = append(e.kinds, other.kinds...)
	e.covered = append(e.covered, other.covered...)
	e.explained = append(e.explained, other.explained...)
	e.unfired = append(e.unfired, other.unfired...)
	e.cutShort = append(e.cutShort, other.cutShort...)
	e.compared = max(e.compared, other.compared)
	e.indexChanged = e.indexChanged || other.indexChanged
	e.removed = e.removed || other.removed
	e.leftSweep = e.leftSweep || other.leftSweep
	e.addListing(other.listed, other.repeated)
}

func (e *evidence) addListing(listed diff.Coverage, repeated diff.Repeats) {
	e.listed.Add(listed)
	if repeated.Count > e.repeated.Count {
		e.repeated = repeated
	}
}

func sortedSet[T ~string](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}

func (s *seedTest) unstableFields() (names []string) {
	if s.unstable == nil {
		return nil
	}
	for name, item := range s.unstable.items {
		names = append(names, name+" of "+s.displayID(item.ID))
	}
	return append(names, s.unstable.fields...)
}

func (e *evidence) notSeen(o TestOptions) (sentences []string) {
	const indexedNothing = "The connector indexed nothing from an empty store, so no document was compared."
	switch {
	case e.compared == 0 && o.SDK && o.Idle == 0:
		sentences = append(sentences, indexedNothing+" The SDK's ListingConnector polls only if it keeps running: "+
			"give --idle and --accepted-hold.")
	case e.compared == 0:
		sentences = append(sentences, indexedNothing)
	case !e.indexChanged && o.Change == "":
		sentences = append(sentences, "No round changed the index, so changes and deletions were not tested. "+
			"If the connector does not read INDEXQ_REPO, change its repository with --change.")
	case !e.indexChanged:
		sentences = append(sentences, "No round changed the index, so changes and deletions were not tested.")
	case !e.removed:
		sentences = append(sentences, "No round removed an item, so deletions were not tested.")
	}
	var stopped []string
	for _, p := range e.cutShort {
		stopped = append(stopped, fmt.Sprintf("%s at %s", faultKinds[p.fault].name, p.call))
	}
	if len(stopped) > 0 {
		sentences = append(sentences, "Some runs with a fault neither ended nor gave up, and were killed, so "+
			"their next steps were not seen: "+strings.Join(sortedSet(stopped), ", ")+".")
	}
	for _, f := range e.unfired {
		sentences = append(sentences, "This fault never fired, since the connector did not repeat the call: "+f+".")
	}
	if e.leftSweep {
		sentences = append(sentences, "The connector did not wait for a slow sweep. Here a sweep is over by the "+
			"next run; one that is not could remove what that run indexes.")
	}
	if slices.Contains(e.explained, doctor.NoBackoff.String()) {
		sentences = append(sentences, "The connector retries with hardly a pause (no-backoff). "+
			"Only injected faults showed that, so it was not counted.")
	}
	return sentences
}

func (e *evidence) notCompared(o TestOptions, unstable []string) (sentences []string) {
	if len(unstable) > 0 {
		sentences = append(sentences, "These fields differ between two runs from nothing, and were not compared: "+
			text.Safe(strings.Join(unstable, ", "))+".")
	}
	ignored := slices.Clone(o.IgnoredFields)
	for _, m := range o.IgnoredFindings {
		ignored = append(ignored, m.String())
	}
	if len(ignored) > 0 {
		sentences = append(sentences, "Ignored as asked: "+text.Safe(strings.Join(ignored, ", "))+".")
	}
	notGiven := e.listed.NotGiven()
	if o.List == "" {
		sentences = append(sentences, "A mistake that a run from nothing also makes. Give --list to catch those.")
	} else if notGiven != "" {
		sentences = append(sentences, "A mistake that a run from nothing also makes in: "+notGiven+". "+
			"The listing did not give these, so they were compared only with the connector's own run from nothing.")
	}
	return append(sentences, "A repository that fails, or that changes during a run.")
}

// Lines writes the report for a reader.
func (r TestReport) Lines() []string {
	lines := r.failureLines()
	if r.OK {
		lines = r.passLines()
	}
	if r.Repeated.Count > 0 {
		lines = append(lines, "", r.Repeated.Sentence())
	}
	return lines
}

func (r TestReport) passLines() []string {
	lines := []string{fmt.Sprintf("PASSED: %s of %s, %s of the connector in %s", text.Count(r.Seeds, "seed"),
		text.Count(r.Rounds, "round"), text.Count(r.Runs, "run"), r.Duration.Round(100*time.Millisecond))}
	pairs := len(r.Covered) + len(r.NotCovered)
	covered := fmt.Sprintf("Covered %d of %d pairs of fault and call:", len(r.Covered), pairs)
	lines = append(lines, section(covered, pairLines(r.Covered))...)
	lines = append(lines, section("Not covered (try more seeds):", pairLines(r.NotCovered))...)
	return slices.Concat(lines, section("Not seen:", r.NotSeen), guessLines(r.Guesses))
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

func oneLine(words []string) []string {
	if len(words) == 0 {
		return nil
	}
	return []string{strings.Join(words, ", ")}
}

// pairLines gives each kind of fault one line. The pairs of one kind are next to each other.
func pairLines(pairs []Pair) (lines []string) {
	for i, p := range pairs {
		if i > 0 && pairs[i-1].Fault == p.Fault {
			lines[len(lines)-1] += ", " + p.Call
		} else {
			lines = append(lines, fmt.Sprintf("%-19s %s", p.Fault, p.Call))
		}
	}
	return lines
}

func (r TestReport) failureLines() (lines []string) {
	for i, f := range r.Failures {
		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, f.lines()...)
	}
	return lines
}

func (f Failure) lines() []string {
	lines := []string{fmt.Sprintf("FAILED: %s, on seed %d", f.Check, f.Seed), "  " + f.Message}
	for _, detail := range f.Details {
		lines = append(lines, "  "+detail)
	}
	heading := "The shortest story needs no fault:"
	if len(f.Schedule) > 0 {
		heading = fmt.Sprintf("The shortest story needs %s:", text.Count(len(f.Schedule), "fault"))
	}
	lines = append(lines, section(heading, f.Story)...)
	lines = append(lines, section("The connector's last output:", f.Output)...)
	lines = append(lines, "", "Repeat it:       "+text.Safe(f.Repeat))
	if f.Record != "" {
		lines = append(lines, "Step through it: indexq open "+text.Safe(shellWord(f.Record)))
	}
	return lines
}
