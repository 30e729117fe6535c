package doctor

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// review is one check's turn to add to a verdict on one data source. What it reports holds for that verdict only.
type review struct {
	view   *engine.View
	source *sourceState

	examination *examination
	lock        sync.Locker // held, and guards the examination
	check       *runningCheck
	verdict     *Verdict
	byReason    map[string]*evidence
	blamed      map[blameKey]bool
}

type blameKey struct {
	evidence *evidence
	idHash   uint64
}

// report adds a case to what the check has on record.
func (r *review) report(o occurrence, format string, args ...any) {
	r.reportFor("", o, format, args...)
}

// reportFor is report for a check that gives one finding for each reason.
func (r *review) reportFor(reason string, o occurrence, format string, args ...any) {
	found := r.byReason[reason]
	if found == nil {
		found = evidence{}.clone()
		r.byReason[reason] = found
	}
	found.add(o, format, args)
	key := blameKey{found, xxhash.Sum64String(o.id)}
	if o.id != "" && !r.blamed[key] && !r.check.record.blames(r.source.knownNumber(o.id)) {
		r.blamed[key] = true
		found.addItem(o.id)
	}
}

// concernsAtLeast raises the count of the check's items, for a check that remembers only some of their ids.
func (r *review) concernsAtLeast(items int) {
	found := r.byReason[""]
	found.ItemCount = max(found.ItemCount, items)
}

// reported reports whether the check has a finding on record.
func (r *review) reported() bool { return r.check.record.Evidence.exists() }

// willBecome tells of items that will give the check a finding if nothing changes. It does nothing for no items.
func (r *review) willBecome(items int, format string, args ...any) {
	r.addOpen(r.check.mistake.String(), items, format, args)
}

// unfinished tells of items that are left over, and need not become a finding. It does nothing for no items.
func (r *review) unfinished(items int, format string, args ...any) {
	r.addOpen("", items, format, args)
}

func (r *review) addOpen(becomes string, items int, format string, args []any) {
	if items > 0 {
		open := Open{Source: r.source.name, Becomes: becomes, ItemCount: items, Message: r.sentence(format, args)}
		r.verdict.Open = append(r.verdict.Open, open)
	}
}

// notJudged tells of a question that the calls so far cannot answer.
func (r *review) notJudged(format string, args ...any) {
	r.verdict.NotJudged = append(r.verdict.NotJudged, r.sentence(format, args))
}

func (r *review) missed(format string, args ...any) {
	r.verdict.Missed = append(r.verdict.Missed, r.sentence(format, args))
}

// sentence names the data source if there are several.
func (r *review) sentence(format string, args []any) string {
	message := formatMessage(format, args)
	if len(r.verdict.Examined.Sources) > 1 {
		return "[" + text.Brief(r.source.name) + "] " + message
	}
	return message
}

// eachItem visits the items of the data source.
func (r *review) eachItem(visit func(*queue.Item)) error {
	var current queue.Item // one variable, so that no item is copied to the heap
	return r.view.Each(engine.Scan{Source: r.source.name}, func(item queue.Item) bool {
		current = item
		visit(&current)
		return true
	})
}

type scanKey struct {
	source string
	result reflect.Type
}

// scanned returns the result of a scan of the data source. It runs the scan once for all checks that ask for a T, and
// again only when the store has changed by more than polls and time.
//
// A scan may take seconds, and the journal cannot be trimmed while the examination is locked. So the lock is given up
// meanwhile, and the scan must read nothing but the view and the name of the data source.
func scanned[T any](r *review, scan func(*review) (T, error)) (T, error) {
	x, key := r.examination, scanKey{r.source.name, reflect.TypeFor[T]()}
	if result, ok := x.scans[key].(T); ok {
		return result, nil
	}
	result, err := func() (T, error) {
		r.lock.Unlock()
		defer r.lock.Lock()
		return scan(r)
	}()
	if err == nil && x.Seq == r.view.Seq {
		if x.scans == nil {
			x.scans = map[scanKey]any{}
		}
		x.scans[key] = result
	}
	return result, err
}

func emptyVerdict() Verdict {
	return Verdict{
		Findings:  []Finding{},
		Examined:  Examined{Sources: []string{}},
		Missed:    []string{},
		Open:      []Open{},
		NotJudged: []string{},
		CannotSee: []string{
			"documents that the connector never sent, or sent with old or wrong content or readers. " +
				"`indexq diff` compares the index with a listing of the repository.",
			"what the connector does after changes, faults and crashes that did not happen here. " +
				"`indexq test` makes them happen.",
		},
	}
}

func (x *examination) verdict(v *engine.View, lock sync.Locker) (Verdict, error) {
	verdict := emptyVerdict()
	names := slices.Concat(x.sourceNames(), v.Sources())
	slices.Sort(names)
	verdict.Examined = x.examined(slices.Compact(names))
	if err := x.addLimits(v, &verdict); err != nil {
		return verdict, err
	}
	x.Unrouted.addTo(&verdict)
	for _, name := range verdict.Examined.Sources {
		source := x.sources[name]
		if source == nil { // its items are from calls that the doctor missed
			source = newSourceState(name)
		}
		r := &review{view: v, source: source, examination: x, lock: lock, verdict: &verdict}
		if err := r.runAll(); err != nil {
			return verdict, err
		}
	}
	slices.SortStableFunc(verdict.Findings, compareFindings)
	return verdict, nil
}

func compareFindings(a, b Finding) int {
	firstCall := func(f Finding) uint64 {
		if len(f.Calls) == 0 {
			return math.MaxUint64
		}
		return f.Calls[0]
	}
	return cmp.Or(
		cmp.Compare(a.Severity, b.Severity), // "error" sorts before "warning"
		cmp.Compare(firstCall(a), firstCall(b)),
		cmp.Compare(a.Name, b.Name),
	)
}

func (x *examination) examined(sources []string) Examined {
	examined := Examined{Calls: x.Calls, Refusals: x.Refusals, Sources: append([]string{}, sources...)}
	if x.Calls > 0 {
		examined.From, examined.To = x.From.UTC(), x.To.UTC()
	}
	for _, source := range x.sources {
		examined.Items += len(source.numbers)
		examined.Passes += source.Passes.Count
		examined.Sweeps += source.Labels.Sweeps
	}
	return examined
}

func (x *examination) addLimits(v *engine.View, verdict *Verdict) error {
	if x.MissedCalls > 0 {
		verdict.Missed = append(verdict.Missed, formatMessage(
			"%s left the journal before the doctor saw them. Mistakes in those calls are not reported.",
			[]any{countOf(x.MissedCalls, "earlier call")}))
	}
	if x.InexactUndo {
		verdict.Missed = append(verdict.Missed,
			"An undo or redo reached further back than the doctor can. Findings may not reflect it.")
	}
	return v.EachNamed(queue.NamedPull, func(key queue.NamedKey, _ string) {
		verdict.Missed = append(verdict.Missed, formatMessage(
			"The pull of %s has not finished, so some of its items are missing. Run indexq pull again.", []any{key.Scope}))
	})
}

func (r *review) runAll() error {
	source := r.source
	if source.TooManyIDs {
		r.missed("Only the first %s ids were followed from call to call.", maxItems)
	}
	if source.Labels.TooMany {
		r.missed("Only the first %s labels were followed from call to call.", maxRows)
	}
	for _, check := range source.checks {
		if err := r.run(check); err != nil {
			return err
		}
	}
	return nil
}

func (r *review) run(check *runningCheck) error {
	r.check, r.blamed = check, map[blameKey]bool{}
	r.byReason = map[string]*evidence{"": check.record.Evidence.clone()}
	if check.record.Overflowed {
		r.missed("The check for %s had more to follow at once than it has room for, and left some out.", check.mistake)
	}
	if check.record.Late {
		r.missed("The check for %s is newer than the first calls, and did not see them.", check.mistake)
	}
	if state, ok := check.state.(reviewer); ok {
		if err := state.review(r); err != nil {
			return err
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(r.byReason)) {
		if found := r.byReason[reason]; found.exists() {
			r.verdict.Findings = append(r.verdict.Findings, found.finding(check.check, r.source.name, reason))
		}
	}
	return nil
}
