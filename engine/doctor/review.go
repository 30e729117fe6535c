package doctor

import (
	"cmp"
	"maps"
	"math"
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
	source *sourceState // nil for what concerns no one data source

	examination *examination
	lock        sync.Locker // held, and guards the examination
	check       *runningCheck
	verdict     *Verdict
	byReason    map[string]*evidence
	blamed      map[blameKey]bool
	// reported says that the check has a finding on record.
	reported bool
	err      error // the first failure to read the store
}

type blameKey struct {
	evidence *evidence
	idHash   uint64
}

// fail notes a failure to read the store, and reports whether there has been one. The verdict is then an error.
func (r *review) fail(err error) bool {
	r.err = cmp.Or(r.err, err)
	return r.err != nil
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
	onRecord := r.reported && r.check.record.blames(r.source.knownNumber(o.id))
	if o.id != "" && !r.blamed[key] && !onRecord {
		r.blamed[key] = true
		found.addItem(o.id)
	}
}

// concernsAtLeast raises the count of the check's items, for a check that remembers only some of their ids.
func (r *review) concernsAtLeast(items int) {
	found := r.byReason[""]
	found.ItemCount = max(found.ItemCount, items)
}

// willBecome tells of items that will give the check a finding if nothing changes. The text follows their count.
func (r *review) willBecome(items int, format string, args ...any) {
	r.open(r.check.mistake, items, text.Count(items, "item")+": "+format, args...)
}

// unfinished is willBecome for items that are left over, and need not become a finding.
func (r *review) unfinished(items int, format string, args ...any) {
	r.open("", items, text.Count(items, "item")+": "+format, args...)
}

// open does nothing for no items.
func (r *review) open(becomes Mistake, items int, format string, args ...any) {
	if items > 0 {
		open := Open{Source: r.source.name, Becomes: becomes.String(), ItemCount: items, Message: r.sentence(format, args)}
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
	message := formatMessage(format, args...)
	if r.source != nil && len(r.verdict.Examined.Sources) > 1 {
		return "[" + text.Brief(r.source.name) + "] " + message
	}
	return message
}

// eachItem visits the items of a data source, until the review fails.
func (r *review) eachItem(source string, visit func(*queue.Item)) {
	var current queue.Item // one variable, so that no item is copied to the heap
	r.fail(r.view.Each(engine.Scan{Source: source}, func(item queue.Item) bool {
		current = item
		visit(&current)
		return r.err == nil
	}))
}

type scanKey struct {
	source  string
	mistake Mistake
}

type scanResult struct {
	found *evidence
	count int
}

// scan begins the review of a check that reports nothing but what it reads from the items. It keeps what read reports
// and returns, and calls it again only when the store has changed by more than polls and time.
//
// Reading may take seconds, and the journal cannot be trimmed while the examination is locked. So the lock is given up
// meanwhile, and read must use nothing of the examination but the name of the data source.
func (r *review) scan(read func() (count int)) int {
	x, key := r.examination, scanKey{r.source.name, r.check.mistake}
	result, known := x.scans[key]
	if !known {
		func() {
			r.lock.Unlock()
			defer r.lock.Lock()
			result = scanResult{found: r.byReason[""], count: read()}
		}()
	}
	if r.err == nil && x.Seq == r.view.Seq {
		x.scans[key] = result
	}
	r.byReason[""] = result.found.clone()
	return result.count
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
	verdict.Examined = x.examined(v)
	r := &review{view: v, examination: x, lock: lock, verdict: &verdict}
	if x.MissedCalls > 0 {
		r.missed("%s left the journal before the doctor saw them. Mistakes in those calls are not reported.",
			phrase(text.Count(x.MissedCalls, "earlier call")))
	}
	if x.InexactUndo {
		r.missed("An undo or redo reached further back than the doctor can. Findings may not reflect it.")
	}
	r.fail(v.EachNamed(queue.NamedPull, func(key queue.NamedKey, _ string) {
		r.missed("The pull of %s has not finished, so some of its items are missing. Run indexq pull again, "+
			"or import the other pages.", key.Scope)
	}))
	x.Unrouted.review(r)
	for _, name := range verdict.Examined.Sources {
		r.source = x.sources[name]
		if r.source == nil { // its items are from calls that the doctor missed
			r.source = newSourceState(name)
		}
		if r.source.TooManyIDs {
			r.missed("Only the first %s ids were followed from call to call.", maxItems)
		}
		if r.source.Labels.TooMany {
			r.missed("Only the first %s labels were followed from call to call.", maxRows)
		}
		for _, check := range r.source.checks {
			r.run(check)
		}
	}
	slices.SortStableFunc(verdict.Findings, compareFindings)
	return verdict, r.err
}

func (x *examination) examined(v *engine.View) Examined {
	examined := Examined{Calls: x.Calls, Refusals: x.Refusals, Sources: append([]string{}, v.Sources()...)}
	if x.Calls > 0 {
		examined.From, examined.To = x.From.UTC(), x.To.UTC()
	}
	for name, source := range x.sources {
		examined.Sources = append(examined.Sources, name)
		examined.Items += len(source.numbers)
		examined.Passes += source.Passes.Count
		examined.Sweeps += source.Labels.Sweeps
	}
	slices.Sort(examined.Sources)
	examined.Sources = slices.Compact(examined.Sources)
	return examined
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

func (r *review) run(check *runningCheck) {
	r.check, r.blamed, r.reported = check, map[blameKey]bool{}, check.record.Evidence.exists()
	r.byReason = map[string]*evidence{"": check.record.Evidence.clone()}
	if check.record.Overflowed {
		r.missed("The check for %s had more to follow at once than it has room for, and left some out.", check.mistake)
	}
	if check.record.Late {
		r.missed("The check for %s is newer than the first calls, and did not see them.", check.mistake)
	}
	if state, ok := check.state.(reviewer); ok {
		state.review(r)
	}
	for _, reason := range slices.Sorted(maps.Keys(r.byReason)) {
		if found := r.byReason[reason]; found.exists() {
			r.verdict.Findings = append(r.verdict.Findings, found.finding(check.Check, r.source.name, reason))
		}
	}
}
