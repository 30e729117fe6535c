package harness

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/repo"
)

// evidence is what the histories of some seeds have shown, and what they could not.
type evidence struct {
	hazards           map[string]bool
	kinds             map[callKind]bool
	covered, cutShort map[Pair]bool
	unfired           []string
	rules             queue.Rules
	indexed           bool // a reference held an item
	indexChanged      bool // between two rounds
	removed           bool // a round removed an item
	listed            diff.Coverage
	unread            map[string]bool
	repeated          diff.Repeats // of the listing with the most
}

func newEvidence() evidence {
	return evidence{
		hazards: map[string]bool{}, kinds: map[callKind]bool{},
		covered: map[Pair]bool{}, cutShort: map[Pair]bool{}, unread: map[string]bool{},
	}
}

// noteStep takes a playback in which so many runs came before the step.
func (e *evidence) noteStep(planned step, t *playback, before int) {
	run := t.runs[before]
	e.rules |= run.tally.rules
	switch {
	case planned.fault == nil && before > 0 && t.runs[before-1].fault != nil:
		if faulted := t.runs[before-1]; faulted.round != run.round && !faulted.fault.is(midRun, faults.Upgrade) {
			e.hazards[changeAfterFault] = true
		}
	case planned.fault == nil:
		for key := range run.tally.byKey {
			e.kinds[key.kind] = true
		}
	case run.fault == nil:
		e.unfired = append(e.unfired, fmt.Sprintf("seed %d, %s", t.history.seed, t.describeStep(planned)))
	default:
		e.hazards[run.fault.kind.String()] = true
	}
	if f := run.fault; f.is(faultsOfCalls...) {
		pair := Pair{f.kind.String(), f.call}
		e.covered[pair] = true
		if run.ending != exited && run.ending != killed {
			e.cutShort[pair] = true
		}
	}
}

func (e *evidence) noteTruths(ctx context.Context, truths []*truth) error {
	withoutStamps := func(queue.ItemKey, string) exemption { return stampsExempt }
	for round, t := range truths {
		e.indexed = e.indexed || len(t.reference) > 0
		if t.listing != nil {
			e.add(evidence{listed: t.listing.summary.Coverage, repeated: t.listing.summary.Repeated, unread: t.listing.unread})
		}
		if round == 0 || t.referenceRun == nil {
			continue
		}
		before := truths[round-1].reference
		for key := range before {
			e.removed = e.removed || t.reference[key] == nil
		}
		if e.indexChanged || e.removed {
			e.indexChanged = true
			continue
		}
		differences, err := compareIndexes(ctx, t.reference, before, nil, withoutStamps)
		if err != nil {
			return err
		}
		e.indexChanged = len(differences) > 0
	}
	return nil
}

func (e *evidence) add(other evidence) {
	maps.Copy(e.hazards, other.hazards)
	maps.Copy(e.kinds, other.kinds)
	maps.Copy(e.covered, other.covered)
	maps.Copy(e.cutShort, other.cutShort)
	e.unfired = append(e.unfired, other.unfired...)
	e.rules |= other.rules
	e.indexed = e.indexed || other.indexed
	e.indexChanged = e.indexChanged || other.indexChanged
	e.removed = e.removed || other.removed
	e.listed.Add(other.listed)
	maps.Copy(e.unread, other.unread)
	if other.repeated.Count > e.repeated.Count {
		e.repeated = other.repeated
	}
}

// whyUntested says why seeds that all passed have judged nothing, or is "".
func (e *evidence) whyUntested(o Options) string {
	isFault := func(hazard string) bool {
		return hazard != longLife && !slices.Contains(repo.Hazards(), repo.Hazard(hazard))
	}
	switch {
	case !e.indexed:
		return "the connector indexed nothing, so no document was compared"
	case !e.indexChanged && o.Change == "":
		return "no round changed the index. If the connector does not read INDEXQ_REPO, change its repository with --change"
	case !e.indexChanged:
		return "no round changed the index. Check that --change changes the repository that the connector reads"
	case !slices.ContainsFunc(slices.Collect(maps.Keys(e.hazards)), isFault):
		return "no fault fired"
	}
	return ""
}

func (e *evidence) notSeen() (sentences []string) {
	if !e.removed {
		sentences = append(sentences, "Deletions: no round removed an item.")
	}
	var stopped []string
	for p := range e.cutShort {
		stopped = append(stopped, fmt.Sprintf("%s at %s", p.Fault, p.Call))
	}
	if len(stopped) > 0 {
		sentences = append(sentences, "What the connector does once it gives up. It was still retrying, and was "+
			"killed, in: "+strings.Join(sortedSet(stopped), ", ")+".")
	}
	for _, f := range e.unfired {
		sentences = append(sentences, "This fault never fired, since the connector did not repeat the call: "+f+".")
	}
	return sentences
}

func (t *tester) notCompared(e evidence) (sentences []string) {
	o := t.options
	if unstable := t.instability.describe(); len(unstable) > 0 {
		sentences = append(sentences, "These differ between two runs from nothing, and were not compared: "+
			text.Safe(strings.Join(unstable, ", "))+".")
	}
	if ignored := slices.Concat(o.IgnoredFields, namesOf(o.IgnoredFindings)); len(ignored) > 0 {
		sentences = append(sentences, "Ignored as asked: "+text.Safe(strings.Join(ignored, ", "))+".")
	}
	if len(e.unread) > 0 {
		sentences = append(sentences, diff.DescribeUnread(e.unread))
	}
	notGiven := e.listed.NotGiven()
	switch {
	case o.List == "" && o.Change == "":
		sentences = append(sentences, "A mistake in readers or metadata that a run from nothing also makes. "+
			"Give --list to catch those.")
	case o.List == "":
		sentences = append(sentences, "A mistake that a run from nothing also makes. Give --list to catch those.")
	case notGiven != "":
		sentences = append(sentences, "A mistake that a run from nothing also makes in: "+notGiven+". "+
			"The listing did not give these, so they were compared only with the connector's own run from nothing.")
	}
	return sentences
}
