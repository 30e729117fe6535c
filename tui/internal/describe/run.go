package describe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/tui/internal/ui"
)

// RunInBrief sums a run up in a few words.
func RunInBrief(r harness.Run) string {
	var parts []string
	switch {
	case r.Ended && !r.EndedWell:
		parts = append(parts, r.Ending)
	case !r.Ended && r.Diagnosis != "":
		parts = append(parts, "seems to hang")
	}
	calls := text.Count(r.Calls, "call") + anyOf(r.Refused, "refused") + anyOf(r.Indexed, "indexed") +
		anyOf(r.Removed, "removed")
	parts = append(parts, calls)
	switch {
	case r.DifferenceCount > 0:
		parts = append(parts, text.Count(r.DifferenceCount, "difference"))
	case r.Compared != "":
		parts = append(parts, "no difference")
	}
	return strings.Join(parts, "; ")
}

func anyOf(count int, word string) string {
	if count == 0 {
		return ""
	}
	return ", " + text.Number(count) + " " + word
}

// Run tells all of a run but its changes.
func Run(r harness.Run) []string {
	lines := slices.Concat([]string{ui.Bold.Render(r.Title)}, r.Before)
	if r.Fault != "" {
		lines = append(lines, "fault: "+r.Fault)
	}
	lines = append(lines, runSentences(r)...)
	for _, d := range r.Differences {
		lines = append(lines, fmt.Sprintf("  %s %s: %s", d.Kind, d.Name, d.Why))
	}
	if more := r.DifferenceCount - len(r.Differences); more > 0 {
		lines = append(lines, "  and "+text.Number(more)+" more")
	}
	return lines
}

func runSentences(r harness.Run) []string {
	first := "The connector " + cmp.Or(r.Ending, "is running") + ". " + r.Diagnosis
	if r.Calls > 0 {
		first = strings.TrimSpace(first) + " Calls: " + r.CallsByKind + "."
	}
	switch {
	case r.NotCompared != "":
		return []string{first, "The index was not compared: " + r.NotCompared + "."}
	case r.DifferenceCount > 0:
		items := text.Count(r.DifferenceCount, "item")
		return []string{first, fmt.Sprintf("The index differs from %s in %s.", r.Compared, items)}
	case r.Compared != "":
		return []string{first, "The index agrees with " + r.Compared + "."}
	}
	return []string{first}
}

// RunByHand explains a run on the user's own store, or for nil what to do first.
func RunByHand(r *harness.Run, onSample bool) Explanation {
	repository := "INDEXQ_REPO is your folder."
	if onSample {
		repository = "INDEXQ_REPO holds the sample. Press 2 to add, edit, delete or lock its files."
	}
	if r == nil {
		return Tell("Runs", repository, "On the Calls pane, B sets a breakpoint and * a fault.")
	}
	lines := runSentences(*r)
	if r.EndedWell && onSample {
		lines = append(lines, repository)
	}
	return Explanation{Title: r.Title, Lines: lines, Bad: r.Ended && !r.EndedWell}
}

// TestHeadline says in a few words how a test stands.
func TestHeadline(s harness.Status) string {
	e := Test(s, nil)
	switch {
	case e.Bad:
		return ui.Bad.Bold(true).Render(e.Title)
	case s.Test.Report != nil && s.Test.Report.OK:
		return ui.Good.Bold(true).Render(e.Title)
	}
	return ui.Warning.Render(e.Title)
}

// Test says how a test and the story of its failure stand, and what to do next.
func Test(s harness.Status, watched []string) Explanation {
	next := "Edit the connector, and press C to play this story again."
	if len(watched) > 0 {
		next = "Edit the connector. This story plays again when " + text.Safe(strings.Join(watched, " or ")) + " changes."
	}
	report := s.Test.Report
	switch {
	case s.Problem != nil:
		return noVerdict(s.Problem)
	case s.Test.Running || s.Busy && report == nil && s.Story != nil && s.Story.Verdict == harness.Passed:
		return testUnderWay(s)
	case report != nil && report.OK:
		return testPassed(report)
	case s.Story != nil && (report == nil || report.Failures[0].Check != harness.Untested):
		return story(s, next)
	case report != nil:
		f := report.Failures[0]
		return failure("FAILED: "+f.Check.String(), f.Message)
	case s.Busy:
		return Tell("Testing", "The test is starting.")
	}
	return Tell("No verdict", "The test was stopped. Press C to start it again.")
}

func noVerdict(problem error) Explanation {
	explanation := Problem("No verdict", problem)
	explanation.Lines = append(explanation.Lines, "Put that right, and press C.")
	if failed, ok := errors.AsType[*harness.CommandError](problem); ok {
		explanation.Lines = append(explanation.Lines, failed.Output...)
	}
	return explanation
}

func testUnderWay(s harness.Status) Explanation {
	if s.Test.Failure != "" {
		return Tell("Shortening a failure", s.Test.Failure, "It opens once its story is as short as can be.")
	}
	title := fmt.Sprintf("Testing: %d of %d passed", s.Test.SeedsPassed, s.Test.Seeds)
	first := "Each seed changes the repository and tries faults. The first failure opens here."
	if s.Story != nil && s.Story.Verdict == harness.Passed {
		title = "Story PASSED · " + title
		first = "This story has PASSED. The seeds now run with the edited connector."
	}
	if s.Story != nil && s.Story.Verdict == harness.Unfired {
		first = "The story's fault met no call, so it proves nothing. The seeds now run with the edited connector."
	}
	if s.Test.Hang != "" {
		return Tell(title, "A run seems to hang, and is killed at its time limit. "+s.Test.Hang)
	}
	if !s.Test.Running {
		return Tell("Story PASSED", first)
	}
	return Tell(title, first, s.Test.String()+".")
}

func testPassed(report *harness.TestReport) Explanation {
	more := "Press # for the hazards that it met, and for what it could not see."
	if report.Seeds == 1 {
		more = fmt.Sprintf("That was only seed %d. Press ctrl+t to run all seeds.", report.FirstSeed)
	}
	return Tell("PASSED: "+text.Count(report.Seeds, "seed"), report.Lines()[0]+".", more)
}

func story(s harness.Status, next string) Explanation {
	story := s.Story
	failed := "FAILED: " + story.Check.String()
	if story.Again {
		failed = "FAILED again: " + story.Check.String()
	}
	switch story.Verdict {
	case harness.Showing:
		if story.Harm != "" {
			return failure(failed, "Held before the harm. "+story.Harm, next)
		}
		return failure(failed, story.Message, "Its story is playing.")
	case harness.Trying:
		lines := []string{"The connector runs as it is now."}
		if n := len(story.Runs); n > 0 && !story.Runs[n-1].Ended && story.Runs[n-1].Diagnosis != "" {
			lines = append(lines, story.Runs[n-1].Diagnosis)
		}
		return Tell("Playing the story again", lines...)
	case harness.Failed:
		lines := slices.Concat([]string{story.Message}, story.Details, hazardAdvice(s.Test.Report), []string{next})
		return failure(failed, lines...)
	case harness.NotRepeated:
		return failure(failed, "It did not come this time, so it may be a race, unless you stepped in. "+story.Message, next)
	case harness.Passed:
		return Tell("No verdict yet", "This story has PASSED, but the seeds have not all run. Press ctrl+t for them.")
	}
	return Tell("No verdict", "The story was not played to a verdict. Press C to play it again.")
}

// hazardAdvice is for a connector that skips some files on purpose.
func hazardAdvice(report *harness.TestReport) []string {
	if report == nil || len(report.Failures[0].Hazards) == 0 || len(report.Failures[0].Schedule) > 0 {
		return nil
	}
	return []string{"If that is on purpose, test with --without " + strings.Join(report.Failures[0].Hazards, ",") + "."}
}
