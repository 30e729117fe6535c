package doctor

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/indexq/indexq/engine/queue"
)

// The checks of what a connector does when a call is refused.

// refusedCall is what a check keeps of a refused call, to tell of it later.
type refusedCall struct {
	Seq       uint64
	Op        queue.Op
	Reason    string
	FromFault bool
}

func refusalOf(c *call) *refusedCall {
	return &refusedCall{Seq: c.Seq, Op: c.Call.Op, Reason: reasonOf(c.Refusal), FromFault: c.refusedByFault()}
}

// reasonOf returns the message of a refusal, cut to fit into a sentence.
func reasonOf(refusal *queue.Refusal) string {
	return fmt.Sprintf("%.200s", strings.TrimSuffix(refusal.Message, "."))
}

// maxReasons bounds the findings of one data source. Further reasons share one.
const (
	maxReasons   = 20
	otherReasons = "other reasons"
)

var writeOps = []queue.Op{queue.OpPush, queue.OpIndex, queue.OpDelete}

type refusedWrite struct {
	// Pending holds the latest refusal of each kind for an id, until it is made good.
	Pending table[writeKey, pendingWrite]
	// Reasons holds each reason with the first message that gave it.
	Reasons []refusalReason
	// Requeued is 1 for the items whose last write was a REQUEUE.
	Requeued column[uint8]
	// Sweeps holds the refused sweeps that have not succeeded since, by label.
	Sweeps table[string, uint64]
	// Poll is the latest poll, if that was refused.
	Poll *refusedCall
}

type writeKey struct {
	ID string
	Op queue.Op
}

type pendingWrite struct {
	At     traversalPoint
	Reason int // in Reasons
	// IsAnswer says that it was a push in answer to a poll, for which any other answer will do.
	IsAnswer  bool
	FromFault bool
}

type refusalReason struct{ Name, Example string }

func (s *refusedWrite) refused(c *call) {
	if c.Call.Op == queue.OpSweep {
		s.Sweeps.put(c, c.label, c.Seq)
	}
	if c.Call.Op == queue.OpPoll {
		s.Poll = refusalOf(c)
	}
	switch {
	case refusedForVersion(c.Entry): // the retry has got through, and is now a repeat or a case of stale-version
		s.settle(c.Call.ID, c.Call.Op)
	case c.Call.Op == queue.OpDelete && c.Rules.Has(queue.D1): // the connector wants the item gone, and it is
		s.settle(c.Call.ID, writeOps...)
	}
	if !s.losesSomething(c) {
		return
	}
	s.Pending.put(c, writeKey{c.Call.ID, c.Call.Op}, pendingWrite{
		At:        c.source.Labels.pointOf(c),
		Reason:    s.reasonFor(c.Refusal),
		IsAnswer:  c.handsBack() || c.Call.Type == queue.PushNotModified,
		FromFault: c.refusedByFault(),
	})
}

// settle drops an item's pending refusals of some kinds.
func (s *refusedWrite) settle(id string, ops ...queue.Op) {
	for _, op := range ops {
		delete(s.Pending, writeKey{id, op})
	}
}

func (s *refusedWrite) losesSomething(c *call) bool {
	// The fields of a malformed call may not have been read, so they cannot show that it is harmless.
	malformed := c.Refusal.Code == queue.InvalidArgument && !c.refusedByFault()
	exists := c.Found != nil && c.Found.Exists()
	switch c.Call.Op {
	case queue.OpPush:
		return malformed || !exists || !s.repeatsPush(c)
	case queue.OpIndex:
		return malformed || !refusedForVersion(c.Entry) && !repeatsIndex(c)
	case queue.OpDelete:
		return exists && !refusedForVersion(c.Entry)
	}
	return false
}

// repeatsPush reports whether an earlier push has already done to the item what the refused one would.
func (s *refusedWrite) repeatsPush(c *call) bool {
	sent, found := &c.Call, c.Found
	hold := found.HoldAt(c.At)
	if sent.Type == queue.PushRequeue {
		return hold != queue.Reserved && s.Requeued.get(c.item) != 0
	}
	if found.Queue != c.label || sent.Payload != "" && sent.Payload != found.Payload {
		return false
	}
	switch sent.Type {
	case queue.PushModified:
		return found.Status == queue.Modified || found.Status == queue.NewItem
	case queue.PushNotModified:
		return found.Status == queue.Accepted && hold != queue.Reserved
	case queue.PushRepositoryError:
		return hold == queue.Backoff
	}
	latest, waiting := c.source.Pushes.latest(c.item)
	return sent.Hashes.AgreeWith(found.Hashes) || waiting && latest == shorten(&sent.Hashes)
}

// particulars matches what differs between refusals for one reason: quoted values and numbers.
var particulars = regexp.MustCompile(`"(?:[^"\\]|\\.)*"?|\b\d[\d,]*\b`)

func (s *refusedWrite) reasonFor(refusal *queue.Refusal) int {
	message := reasonOf(refusal)
	name := refusal.Code.String() + ": " + particulars.ReplaceAllString(message, "…")
	find := func() int { return slices.IndexFunc(s.Reasons, func(r refusalReason) bool { return r.Name == name }) }
	if len(s.Reasons) >= maxReasons && find() < 0 {
		name = otherReasons
	}
	if i := find(); i >= 0 {
		return i
	}
	s.Reasons = append(s.Reasons, refusalReason{Name: name, Example: refusal.Code.String() + ": " + message})
	return len(s.Reasons) - 1
}

func (s *refusedWrite) wrote(c *call, _ *queue.Change) {
	if c.Call.Op == queue.OpFail {
		return
	}
	if c.Rules.Has(queue.P9) {
		s.Requeued.set(c.item, 1)
	} else {
		s.Requeued.set(c.item, 0)
	}
	push := writeKey{c.Call.ID, queue.OpPush}
	if c.Call.Op == queue.OpPush && c.Call.Type != queue.PushNotModified || s.Pending[push].IsAnswer {
		delete(s.Pending, push)
	}
	// An index call also settles a refused delete: the connector wants the document after all.
	if c.Call.Op == queue.OpIndex || c.handsBack() {
		s.settle(c.Call.ID, queue.OpIndex, queue.OpDelete)
	}
}

// removed settles the refusals of an item that is gone, unless they are why a sweep took it.
func (s *refusedWrite) removed(c *call, item *queue.Item) {
	s.Requeued.set(c.item, 0)
	for _, op := range writeOps {
		key := writeKey{item.ID, op}
		pending, ok := s.Pending[key]
		leftBehind := ok && c.Call.Op == queue.OpSweep && op != queue.OpDelete && pending.At.Label != c.label &&
			!c.source.Labels.startedOver(pending.At)
		if !leftBehind {
			delete(s.Pending, key)
		}
	}
}

func (s *refusedWrite) succeeded(c *call) {
	if c.Call.Op == queue.OpSweep {
		delete(s.Sweeps, c.label)
	}
	if c.Call.Op == queue.OpPoll {
		s.Poll = nil
	}
}

func (s *refusedWrite) review(r *review) {
	for _, key := range keysInOrder(s.Pending, func(pending pendingWrite) uint64 { return pending.At.Seq }) {
		pending := s.Pending[key]
		reason := s.Reasons[pending.Reason]
		r.reportFor(reason.Name, occurrence{id: key.ID, calls: []uint64{pending.At.Seq}, fromFault: pending.FromFault},
			"The %s of %s in call %d was refused, and no later call made it good. The first refusal of this kind said: %s.",
			key.Op, itemID(key.ID), pending.At.Seq, phrase(reason.Example))
	}
	for label, seq := range sortedRows(s.Sweeps) {
		items := r.view.CountsOf(r.source.name, label).Total()
		r.unfinished(items, "still under %s, whose sweep in call %d was refused and has not succeeded since.", label, seq)
	}
	if s.Poll != nil {
		r.notJudged("the workers: the latest poll, call %d, was refused (%s).", s.Poll.Seq, phrase(s.Poll.Reason))
	}
}

type staleVersion struct {
	// AnswerLost holds a hash of the version of each item's latest write whose answer a fault dropped. The retry of that
	// write is refused, whatever other workers have done to the item meanwhile.
	AnswerLost column[uint32]
}

// refusedForVersion is for a refused call. A missing version is an invalid argument, and no case of this.
func refusedForVersion(entry *queue.Entry) bool {
	return entry.Refusal.Code != queue.InvalidArgument && entry.Rules.Has(queue.I3|queue.D2)
}

func shortVersion(c *call) uint32 { return max(1, uint32(xxhash.Sum64String(c.Call.Version))) }

func (s *staleVersion) succeeded(c *call) {
	if c.answerDropped() && c.Call.Version != "" {
		s.AnswerLost.set(c.source.knownNumber(c.Call.ID), shortVersion(c))
	}
}

func (s *staleVersion) repeatsLostWrite(c *call) bool {
	movedOn := c.Found.Guard(c.At) != c.Call.Version
	sameDocument := c.Call.Hashes == c.Found.Hashes && c.Call.Digest == c.Found.Digest
	return s.AnswerLost.get(c.item) == shortVersion(c) && (movedOn || sameDocument || !c.Found.Exists())
}

func (s *staleVersion) refused(c *call) {
	if !refusedForVersion(c.Entry) || repeatsIndex(c) || s.repeatsLostWrite(c) {
		return
	}
	refusal := c.occurrence()
	story := "The %s of %s with version %s was refused, because the item has version %s. " +
		"Versions are compared as bytes (rules I3, D2)."
	if c.Rules.Has(queue.D3) {
		story = "The %s of %s with version %s was refused, because its deletion left version %s (rule D3)."
		refusal.innocent = "the connector takes its versions from the repository, and relies on this refusal " +
			"to keep a late write from bringing back a deleted document"
	}
	c.report(refusal, story, c.Call.Op, itemID(c.Call.ID), c.Call.Version, c.Found.Guard(c.At))
}

// repeatsIndex reports whether a refused index call repeats one that succeeded, as after a lost answer.
// Pushes may have come in between, but no poll.
func repeatsIndex(c *call) bool {
	sent, found := &c.Call, c.Found
	if found == nil || sent.Version == "" || found.HoldAt(c.At) == queue.Reserved {
		return false
	}
	if sent.Version != found.Version || sent.Hashes != found.Hashes || sent.Digest != found.Digest {
		return false
	}
	if found.Status != queue.Accepted {
		return true
	}
	// With nothing else to tell two states of a document apart, only a prompt repeat is taken for a retry.
	surelySame := sent.Hashes != queue.Hashes{} || sent.Digest.Document != 0
	return found.Queue == c.label && found.Payload == sent.Payload && (surelySame || c.At.Sub(found.Since) < time.Hour)
}

const (
	repeatsToReport = 10
	repeatWindow    = time.Second
	// Many workers that each wait also make a burst of equal polls. What tells them from one worker that does not
	// wait is the pause that follows the burst, so a burst of polls counts only if it is very long or has no pause.
	pollRepeatsToReport = 200
	shortestPause       = 50 * time.Millisecond
)

type noBackoff struct {
	// Runs holds the calls whose latest try got 429 or 503.
	Runs table[retryKey, retryRun]
	// PruneAt is the size at which Runs is next cleared of calls that were given up.
	PruneAt int
}

// retryKey is equal for a call and its repeats.
type retryKey struct {
	Op                   queue.Op
	Connector, ID, Label string
	URL                  string // of a request that concerns no item
}

// retryRun is the tries of one call within the latest repeatWindow.
type retryRun struct {
	Tries  []retry
	Code   queue.Code
	Paused bool // between any two tries since the first
}

type retry struct {
	Seq     uint64
	Arrived time.Duration // since 1970
}

func (s *noBackoff) succeeded(c *call) {
	if len(s.Runs) > 0 {
		s.tried(c, false)
	}
}

func (s *noBackoff) refused(c *call) {
	s.tried(c, c.Refusal.Code == queue.ResourceExhausted || c.Refusal.Code == queue.Unavailable)
}

func (s *noBackoff) tried(c *call, mustWait bool) {
	wire := c.Call.Wire
	if wire == nil || wire.Arrived.IsZero() {
		return
	}
	key := retryKey{Op: c.Call.Op, Connector: c.Call.Connector, ID: c.Call.ID, Label: c.Call.Queue}
	if key.Op == queue.OpRequest {
		key.URL = wire.URL
	}
	run, repeated := s.Runs[key]
	if !repeated && !mustWait {
		return
	}
	now := time.Duration(wire.Arrived.UnixNano())
	run.add(retry{c.Seq, now})
	if mustWait {
		run.Code = c.Refusal.Code
	}
	if run.isTooFast(key.Op, !mustWait) {
		run.tell(key, c.report)
		run.Tries = run.Tries[len(run.Tries)-1:]
	}
	if !mustWait {
		delete(s.Runs, key)
		return
	}
	s.prune(now)
	s.Runs.put(c, key, run)
}

func (run *retryRun) add(try retry) {
	if len(run.Tries) > 0 && try.Arrived-run.Tries[len(run.Tries)-1].Arrived >= shortestPause {
		run.Paused = true
	}
	run.Tries = slices.DeleteFunc(run.Tries, func(old retry) bool { return try.Arrived-old.Arrived > repeatWindow })
	run.Tries = append(run.Tries, try)
}

func (run *retryRun) isTooFast(op queue.Op, ended bool) bool {
	repeats := len(run.Tries) - 1
	if op == queue.OpPoll && (run.Paused || !ended) {
		return repeats >= pollRepeatsToReport
	}
	return repeats >= repeatsToReport
}

func (run *retryRun) tell(key retryKey, report func(occurrence, string, ...any)) {
	calls := make([]uint64, len(run.Tries))
	for i, try := range run.Tries {
		calls[i] = try.Seq
	}
	took := run.Tries[len(calls)-1].Arrived - run.Tries[0].Arrived
	report(occurrence{id: key.ID, calls: calls}, "The %s in call %d got %s, and was repeated %s times within %s ms.",
		key.Op, calls[0], run.Code, len(calls)-1, int(took.Milliseconds())+1)
}

func (s *noBackoff) prune(now time.Duration) {
	if len(s.Runs) < s.PruneAt {
		return
	}
	maps.DeleteFunc(s.Runs, func(key retryKey, run retryRun) bool {
		return key.Op != queue.OpPoll && now-run.Tries[len(run.Tries)-1].Arrived > repeatWindow
	})
	s.PruneAt = 2*len(s.Runs) + 100
}

// review reports the bursts of polls that the connector has given up on.
func (s *noBackoff) review(r *review) {
	for _, key := range keysInOrder(s.Runs, func(run retryRun) uint64 { return run.Tries[0].Seq }) {
		if run := s.Runs[key]; run.isTooFast(key.Op, true) {
			run.tell(key, r.report)
		}
	}
}

// unrouted follows the requests that were refused before they named a data source, so that no check sees them.
type unrouted struct {
	Count int
	First uint64
	// Writes holds those that may have been writes. Which items they were for is unknown, so nothing makes them good.
	Writes evidence
}

func (u *unrouted) refused(entry *queue.Entry) {
	u.Count++
	if u.Count == 1 {
		u.First = entry.Seq
	}
	wire := entry.Call.Facts()
	// The same request would be refused again.
	isFinal := entry.Refusal.Code == queue.InvalidArgument || entry.Refusal.Code == queue.NotFound
	if !mayBeWrite(wire) || !isFinal {
		return
	}
	u.Writes.add(occurrence{
		calls:     []uint64{entry.Seq},
		fromFault: wire.Injected,
		innocent:  "the connector was cut off while it sent the request, or sent its writes again in another form",
	}, "The request %s %s in call %d was refused before any item in it was read: %s.",
		[]any{wire.Method, phrase(wire.URL), entry.Seq, phrase(reasonOf(entry.Refusal))})
}

// mayBeWrite reports whether a request was a batch, or was meant for an item and did more than read it.
func mayBeWrite(wire queue.Wire) bool {
	concernsItems := strings.Contains(wire.URL, "/batch") || strings.Contains(wire.URL, "/items/")
	return concernsItems && wire.Route == "" && wire.Method != http.MethodGet
}

func (u *unrouted) review(r *review) {
	if u.Writes.exists() {
		finding := u.Writes.clone().finding(RefusedWrite.Describe(), "", "the request could not be read")
		finding.CrashCanCause = true
		r.verdict.Findings = append(r.verdict.Findings, finding)
	}
	if u.Count > 0 {
		r.notJudged("requests that named no data source: %s refused, the first in call %d.", u.Count, u.First)
	}
}
