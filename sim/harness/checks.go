package harness

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/diff"
)

// Check is something that a test asks of a connector.
type Check uint8

// The checks, in the order in which they are reported.
const (
	Unsettled        Check = iota // a run with no fault failed, made no call on an empty store, or did not end
	RemovedWhileLive              // a run removed an indexed item that the repository held
	Missing                       // after the calm, an item is not indexed
	Extra                         // after the calm, an item is indexed that should be gone
	Stale                         // after the calm, an item has the wrong document, or is in ERROR
	Finding                       // the doctor has a finding that no fault explains
)

func (c Check) String() string {
	return [...]string{"unsettled", "removed-while-live", "missing", "extra", "stale", "finding"}[c]
}

// MarshalText writes the check's name.
func (c Check) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// violation is a check that failed in one history.
type violation struct {
	check Check
	items []engine.ItemKey
	// message is the same whenever the history is played. details may hold call numbers, labels and times.
	message  string
	details  []string
	findings []doctor.Finding
	hung     bool // the run had to be stopped
	access   []AccessChange
	output   []string // of the run that tells most about it; nil for the last that printed anything
}

// shownItems is how many items a violation gives details for.
const shownItems = 3

// names returns the ids as they are displayed: sorted, and each once.
func (s *seedTest) names(items []engine.ItemKey) []string {
	names := []string{}
	for _, item := range items {
		names = append(names, s.displayID(item.ID))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *seedTest) nameList(items []engine.ItemKey) (count, list string) {
	names := s.names(items)
	return text.Count(len(names), "item"), text.List(names, len(names))
}

// judgeRun checks a run that no fault spoiled, and ends the history if it failed: what follows would
// only show the consequences.
func (p *playing) judgeRun(at moment, result runResult, storeWasEmpty bool) error {
	var problem string
	switch {
	case result.ending == outOfTime:
		problem = fmt.Sprintf("passed its time limit of %s. %s", text.Duration(p.options.TimeLimit), result.diagnosis)
	case result.ending != exited:
		problem = "did not come to an end. " + result.diagnosis
	case result.exit.Status != 0:
		problem = result.exit.String() + "."
	case !result.tally.reachedAPI() && storeWasEmpty && at.phase == inReference:
		problem = "made no call, although the store was empty. It may keep its checkpoints outside INDEXQ_STATE."
	case !result.tally.reachedAPI() && storeWasEmpty:
		problem = "made no call, although the store was empty. " + noCallAdvice
	default:
		return nil
	}
	v := violation{
		check:   Unsettled,
		message: fmt.Sprintf("In %s, with no fault, the connector %s", at, problem),
		output:  result.output,
		hung:    result.ending != exited,
	}
	if e := result.tally.lastRefused; e != nil && result.ending == exited {
		v.details = []string{fmt.Sprintf("The last call that was refused is %s, with %s: %s",
			describeCall(e), e.Refusal.Code, text.Safe(e.Refusal.Message))}
	}
	p.violations = append(p.violations, v)
	return errHistoryOver
}

// judgeRemovals checks the indexed items that a run removed. It reports the first run that removed a live one.
func (p *playing) judgeRemovals(ctx context.Context, at moment, removals []removal) error {
	if p.violation(RemovedWhileLive) != nil {
		return nil
	}
	v := violation{check: RemovedWhileLive, output: p.runs[len(p.runs)-1].output}
	for _, r := range removals {
		// A deletion may be carried out late, when the repository has a new document under the same id.
		name := p.displayID(r.item.ID)
		if slices.ContainsFunc(p.absent[name], func(round int) bool { return r.indexedIn <= round && round <= at.round }) {
			continue
		}
		live, err := p.repositoryHolds(ctx, at.round, r.item)
		if err != nil {
			return err
		}
		if !live {
			p.absent[name] = append(p.absent[name], at.round)
			continue
		}
		v.items = append(v.items, r.item)
		if len(v.details) < shownItems {
			v.details = append(v.details, fmt.Sprintf("%s: removed by %s", text.Brief(name), r.by))
		}
	}
	if len(v.items) > 0 {
		count, list := p.nameList(v.items)
		v.message = fmt.Sprintf("In %s, the connector removed %s that the repository still held: %s.", at, count, list)
		p.violations = append(p.violations, v)
	}
	return nil
}

// judgeDifferences turns what still differs after the calm into violations.
func (p *playing) judgeDifferences(ctx context.Context, differences []difference) error {
	if len(differences) == 0 {
		return nil
	}
	checks := map[diff.Kind]Check{diff.Missing: Missing, diff.Extra: Extra, diff.Stale: Stale}
	return p.store.app.Engine.Look(func(view *engine.View) error {
		// Wrong readers go with the last violation, and so with the likeliest cause.
		for _, kind := range []diff.Kind{diff.Extra, diff.Missing, diff.Stale} {
			ofKind := slices.DeleteFunc(slices.Clone(differences), func(d difference) bool { return d.Kind != kind })
			if len(ofKind) == 0 {
				continue
			}
			v, err := p.differenceViolation(ctx, view, checks[kind], ofKind)
			if err != nil {
				return err
			}
			p.violations = append(p.violations, v)
		}
		changes, err := p.accessChanges(ctx, view, differences)
		p.addAccess(&p.violations[len(p.violations)-1], changes)
		return err
	})
}

func (p *playing) differenceViolation(
	ctx context.Context, view *engine.View, check Check, differences []difference,
) (violation, error) {
	v := violation{check: check}
	seen := map[string]bool{}
	fields := map[string]bool{}
	for _, d := range differences {
		name := p.displayID(d.ID)
		if seen[name] { // both the reference and the listing show it
			continue
		}
		seen[name] = true
		v.items = append(v.items, d.item())
		for _, field := range d.Fields {
			fields[text.Safe(field.Name)] = true
		}
		if len(v.items) > shownItems {
			continue
		}
		causes, err := diff.NewCauses(ctx, view, d.source)
		if err != nil {
			return v, err
		}
		causes.WithoutNumbers = true // the record numbers its calls anew
		why, _, err := causes.Of(d.Difference)
		if err != nil {
			return v, err
		}
		v.details = append(v.details, text.Brief(name)+": "+why)
	}
	truth := "a run from nothing"
	if differences[0].fromListing {
		truth = "the listing"
	}
	count, list := p.nameList(v.items)
	switch {
	case check == Missing:
		v.message = fmt.Sprintf("The index lacks %s that %s has: %s.", count, truth, list)
	case check == Extra:
		v.message = fmt.Sprintf("The index holds %s that %s does not have: %s.", count, truth, list)
	case len(fields) == 0:
		v.message = fmt.Sprintf("The connector left %s in ERROR: %s. It should poll for ERROR and index them again.",
			count, list)
	default:
		v.message = fmt.Sprintf("The index differs from %s in %s (%s): %s.",
			truth, count, strings.Join(slices.Sorted(maps.Keys(fields)), ", "), list)
	}
	return v, nil
}
