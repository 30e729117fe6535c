package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// This file is the queue's semantics, to be read beside rulebook.go. Its
// functions are pure: an item, a call and a moment go in, and the new item and
// the rules that fired come out.

const (
	keptErrors       = 10
	defaultPollLimit = 20
	maxPollLimit     = 100
)

// moment is what a rule may know of the world.
type moment struct {
	now      Time
	settings Settings
	back     uint64 // a place behind every item
	reversed Rules  // those whose guess takes its other value; see guesses.go
}

func (m moment) toBack(it *Item) { it.Place, it.Since = m.back, m.now }

func (m moment) hold(it *Item, hold Hold, d time.Duration) {
	if d > 0 {
		it.Hold, it.Until = hold, m.now.Add(d)
	}
}

func release(it *Item) { it.Hold, it.Until = Free, 0 }

// create starts an item afresh. Only a retained version outlives a deletion.
func (m moment) create(was Item) Item {
	it := Item{Source: was.Source, ID: was.ID, Status: NewItem, Queue: DefaultQueue}
	if was.RetainedAt(m.now) != "" {
		it.Retained, it.RetainedUntil = was.Retained, was.RetainedUntil
	}
	m.toBack(&it)
	return it
}

// decide answers a push, index, fail or delete. It fills in a made-up version.
func (m moment) decide(it Item, c *Call) (Item, Rules, *Refusal) {
	if c.AutoVersion {
		c.Version = versionAbove(it.Guard(m.now))
	}
	switch c.Op {
	case OpPush:
		return m.push(it, c)
	case OpIndex:
		return m.index(it, c)
	case OpFail:
		return m.fail(it, c)
	}
	return m.delete(it, c)
}

func (m moment) push(it Item, c *Call) (Item, Rules, *Refusal) {
	var rules Rules
	switch {
	case c.Hashes != Hashes{} && c.Type != PushUnspecified:
		return it, P11, Refusef(InvalidArgument, "a push takes a type or hashes, not both")
	case c.Error != nil && c.Type != PushRepositoryError:
		return it, P11, Refusef(InvalidArgument, "repository error details need the type REPOSITORY_ERROR")
	case !it.Exists():
		rules = m.pushNew(&it, c)
	case c.Type == PushRequeue && it.HoldAt(m.now) != Reserved && !m.reversed.Has(P9):
		return it, P9, Refusef(FailedPrecondition, "only a reserved item can be requeued, and %q is not reserved", it.ID)
	default:
		rules = m.pushExisting(&it, c)
	}
	it.Queue = c.Label()
	rules |= P10
	if c.Payload != "" || m.reversed.Has(P12) {
		it.Payload = c.Payload
	}
	if it.Payload != "" {
		rules |= P12
	}
	if it.HoldAt(m.now) == Reserved {
		rules |= P13
	}
	return it, rules, nil
}

func (m moment) pushNew(it *Item, c *Call) Rules {
	*it = m.create(*it)
	rules := P1
	if c.Type == PushRepositoryError {
		rules |= m.backOff(it, c)
	}
	if it.Retained != "" {
		rules |= D3
	}
	return rules
}

func (m moment) pushExisting(it *Item, c *Call) Rules {
	switch {
	case c.Type == PushNotModified:
		return m.notModified(it)
	case c.Type == PushRepositoryError:
		it.Status = Error
		return m.backOff(it, c)
	case c.Type == PushRequeue:
		release(it)
		m.toBack(it)
		return P9
	case c.Type == PushModified:
		return P6 | m.modify(it)
	case c.Hashes == Hashes{}:
		return P5 | m.keepStatus(it)
	case c.Hashes.AgreeWith(it.Hashes):
		return P2 | m.keepStatus(it)
	case it.Status == NewItem && !m.reversed.Has(P4):
		return P4 | m.keepStatus(it)
	}
	return P3 | m.modify(it)
}

// AgreeWith compares pushed hashes with stored ones, and ignores those left out.
func (h Hashes) AgreeWith(stored Hashes) bool {
	return cmp.Or(h.Content, stored.Content) == stored.Content &&
		cmp.Or(h.Metadata, stored.Metadata) == stored.Metadata &&
		cmp.Or(h.Data, stored.Data) == stored.Data
}

func (m moment) modify(it *Item) Rules {
	if it.Status == Modified {
		return m.keepStatus(it)
	}
	it.Status = Modified
	m.startOver(it)
	return P14
}

func (m moment) keepStatus(it *Item) Rules {
	if m.reversed.Has(P14) {
		m.startOver(it)
	}
	return P14
}

// startOver sends an item to the back and ends its wait. A reservation stays.
func (m moment) startOver(it *Item) {
	m.toBack(it)
	if it.HoldAt(m.now) != Reserved {
		release(it)
	}
}

func (m moment) notModified(it *Item) Rules {
	errors, failures := it.Errors, it.Failures
	rules := P7 | m.accept(it)
	if m.reversed.Has(P7) {
		it.Errors, it.Failures = errors, failures
	}
	return rules
}

func (m moment) accept(it *Item) Rules {
	it.Status = Accepted
	it.Errors, it.Failures = nil, 0
	it.setProcessingErrors(nil, "")
	release(it)
	m.toBack(it)
	m.hold(it, AcceptedHold, m.acceptedHold())
	if it.Hold == AcceptedHold {
		return L7
	}
	return 0
}

func (m moment) acceptedHold() time.Duration {
	hold := m.settings[SettingAcceptedHold]
	switch {
	case !m.reversed.Has(L7):
		return hold
	case hold == 0:
		return 4 * time.Hour
	}
	return 0
}

func (m moment) backOff(it *Item, c *Call) Rules {
	reported := *cmp.Or(c.Error, &RepositoryError{})
	kept := it.Errors[max(0, len(it.Errors)-keptErrors+1):]
	it.Errors = append(slices.Clone(kept), reported)
	it.Failures++
	wait, longest := m.settings[SettingBackoff], m.settings[SettingBackoffMax]
	if m.reversed.Has(P8) {
		wait = longest
	}
	for n := 1; n < it.Failures && 0 < wait && wait < longest; n++ {
		wait *= 2
	}
	release(it)
	m.toBack(it)
	m.hold(it, Backoff, min(wait, longest))
	return P8
}

func (m moment) pollLimit(c *Call) (int, Rules, *Refusal) {
	rules := L1 | L2
	if c.Statuses != 0 {
		rules |= L3
	}
	if c.Limit < 0 {
		return 0, L2, Refusef(InvalidArgument, "limit is %d, and may not be negative", c.Limit)
	}
	if c.Limit > maxPollLimit && m.reversed.Has(L2) {
		return 0, L2, Refusef(InvalidArgument, "limit is %d, and may be at most %d", c.Limit, maxPollLimit)
	}
	return min(cmp.Or(c.Limit, defaultPollLimit), maxPollLimit), rules, nil
}

func (m moment) reserve(it Item) (Item, Rules) {
	rules := L4
	if it.Hold == Reserved {
		rules |= L5
	}
	release(&it)
	if m.reversed.Has(L5) {
		m.toBack(&it) // now, since nothing is written when the reservation runs out
	}
	m.hold(&it, Reserved, m.settings[SettingReservation])
	return it, rules
}

// unreserveRules are those of the call itself; each item then meets endReservation.
const unreserveRules = L6

// endReservation releases a reserved item where it stands. For any other, no rule fires.
func (m moment) endReservation(it Item) (Item, Rules) {
	if it.HoldAt(m.now) != Reserved {
		return it, 0
	}
	release(&it)
	return it, L5
}

// advanceRules are those of an advance during which so many reservations ran out.
func advanceRules(ranOut int) Rules {
	if ranOut == 0 {
		return 0
	}
	return L5
}

func (m moment) index(was Item, c *Call) (Item, Rules, *Refusal) {
	switch guard := was.Guard(m.now); {
	case c.Version == "":
		return was, I3, Refusef(InvalidArgument, "index needs a version")
	case c.Container == was.ID:
		return was, I4, Refusef(InvalidArgument, "%q cannot be its own container", was.ID)
	case c.Version <= guard:
		kind, rule := guardOrigin(was, guard)
		code := FailedPrecondition
		if m.reversed.Has(I3) {
			code = Aborted
		}
		return was, I3 | rule, Refusef(code,
			"version %q is not above the %s version %q, compared as bytes", c.Version, kind, guard)
	}
	it := Item{
		Source:    was.Source,
		ID:        was.ID,
		Queue:     c.Label(),
		Version:   c.Version,
		Hashes:    c.Hashes,
		Payload:   c.Payload,
		Container: c.Container,
		Digest:    c.Digest,
		ItemType:  c.ItemType,
		ACLParent: c.ACLParent,
	}
	rules := I1 | I2 | m.accept(&it)
	return it, rules, nil
}

// provideContainer creates the container that an index call names. If it exists, no rule fires.
func (m moment) provideContainer(container Item, childLabel string) (Item, Rules) {
	if container.Exists() {
		return container, 0
	}
	created := m.create(container)
	if m.reversed.Has(I4) {
		created.Queue = childLabel
	}
	return created, I4
}

func guardOrigin(it Item, guard string) (string, Rules) {
	if guard == it.Version {
		return "current", 0
	}
	return "retained", D3
}

func (m moment) fail(it Item, c *Call) (Item, Rules, *Refusal) {
	if !it.Exists() {
		return it, I5, requireItem(it)
	}
	var summary string
	if c.Error != nil {
		summary = c.Error.Message
	}
	if len(c.ProcessingErrors) == 0 {
		summary = cmp.Or(summary, defaultProcessingError)
	}
	it.Status = Error
	it.setProcessingErrors(c.ProcessingErrors, summary)
	release(&it)
	m.toBack(&it)
	if m.reversed.Has(I5) {
		m.hold(&it, Backoff, m.settings[SettingBackoff])
	}
	return it, I5, nil
}

func (m moment) delete(it Item, c *Call) (Item, Rules, *Refusal) {
	switch guard := it.Guard(m.now); {
	case c.Version == "":
		return it, D2, Refusef(InvalidArgument, "delete needs a version")
	case !it.Exists():
		return it, D1, requireItem(it)
	case c.Version < guard:
		kind, rule := guardOrigin(it, guard)
		return it, D2 | rule, Refusef(FailedPrecondition,
			"version %q is below the %s version %q, compared as bytes", c.Version, kind, guard)
	case c.Version == guard && m.reversed.Has(D2):
		return it, D2, Refusef(FailedPrecondition, "version %q is not above the id's version", c.Version)
	}
	gone, rules := m.remove(it, c.Version)
	return gone, D1 | rules, nil
}

// sweep answers the call itself. Each item that it takes then meets removeAlong.
func (m moment) sweep(c *Call) (rules Rules, takesContained bool, refusal *Refusal) {
	if c.Queue == "" && m.reversed.Has(D4) {
		refusal = Refusef(InvalidArgument, "a sweep needs a queue")
	}
	return D4, !m.reversed.Has(D5), refusal
}

// removeAlong removes an item that no delete names: one under a swept label, or
// one that is contained in a removed item. removal.go finds them.
func (m moment) removeAlong(it Item, contained bool) (Item, Rules) {
	retained := it.Version
	if m.reversed.Has(D3) {
		retained = ""
	}
	gone, rules := m.remove(it, retained)
	if contained {
		rules |= D5
	}
	return gone, rules
}

// remove leaves what a deleted id keeps. With no version to retain, an earlier
// one runs on.
func (m moment) remove(it Item, version string) (Item, Rules) {
	gone := Item{
		Source:        it.Source,
		ID:            it.ID,
		Queue:         it.Queue,
		Since:         m.now,
		Retained:      it.Retained,
		RetainedUntil: it.RetainedUntil,
	}
	if version == "" {
		return gone, 0
	}
	gone.Retained, gone.RetainedUntil = version, m.now.Add(m.settings[SettingRetention])
	return gone, D3
}

// requireItem refuses a call, such as a get, whose id holds no item.
func requireItem(it Item) *Refusal {
	if it.Exists() {
		return nil
	}
	return Refusef(NotFound, "data source %q has no item %q", it.Source, it.ID)
}

// restore makes an item of an imported record, at the back of its line.
func (m moment) restore(r Record) Item {
	it := r.Item
	it.Queue = cmp.Or(it.Queue, DefaultQueue)
	it.RetainedUntil = m.now.Add(r.RetainFor)
	if it.Retained == "" || r.RetainFor <= 0 {
		it.Retained, it.RetainedUntil = "", 0
	}
	if !it.Exists() {
		gone, _ := m.remove(it, "")
		return gone
	}
	it.setProcessingErrors(it.ProcessingErrors, it.ProcessingError)
	release(&it)
	if r.Item.Hold != Free {
		m.hold(&it, r.Item.Hold, r.HoldFor)
	}
	m.toBack(&it)
	return it
}

// versionAbove returns a readable version that is higher, as bytes, than v.
func versionAbove(v string) string {
	const digits, first, last = 6, "000001", 999999
	if cut := len(v) - digits; cut >= 0 {
		if n, err := strconv.ParseUint(v[cut:], 10, 32); err == nil && n < last {
			return fmt.Sprintf("%s%0*d", v[:cut], digits, n+1)
		}
	}
	if len(v)+digits <= maxVersion {
		return v + first
	}
	if above := prefixEnd([]byte(v)); above != nil {
		return string(above)
	}
	return v + "0"
}
