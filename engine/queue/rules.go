package queue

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
	// KeptErrors is how many repository errors an item keeps (rule P8).
	KeptErrors = 10
	// DefaultPollLimit is the limit of a poll that names none (rule L2).
	DefaultPollLimit = 20
	// MaxPollLimit is the most items that a poll returns (rule L2).
	MaxPollLimit = 100
)

// Moment is what a rule may know of the world.
type Moment struct {
	Now      Time
	Settings Settings
	Back     uint64 // a place behind every item, and above the number of every document
	Reversed Rules  // those whose Guess takes its other value
}

// ToBack sends an item to the back of its line.
func (m Moment) ToBack(it *Item) { it.Place, it.Since = m.Back, m.Now }

func (m Moment) hold(it *Item, hold Hold, d time.Duration) {
	if d > 0 {
		it.Hold, it.Until = hold, m.Now.Add(d)
	}
}

func release(it *Item) { it.Hold, it.Until = Free, 0 }

// create starts an item afresh. Only a retained version outlives a deletion.
func (m Moment) create(was Item) Item {
	it := Item{Source: was.Source, ID: was.ID, Status: NewItem, Queue: DefaultQueue}
	if was.RetainedAt(m.Now) != "" {
		it.Retained, it.RetainedUntil = was.Retained, was.RetainedUntil
	}
	m.ToBack(&it)
	return it
}

// Decide answers a push, index, fail or delete. It fills in a made-up version.
func (m Moment) Decide(it Item, c *Call) (Item, Rules, *Refusal) {
	if c.AutoVersion {
		c.Version = versionAbove(it.Guard(m.Now))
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

// Preview returns the entry that a push, index or fail would leave, as far as it concerns its own item.
func (m Moment) Preview(before Item, c Call) Entry {
	entry := Entry{At: m.Now, Call: c, Settings: m.Settings, Refusal: cmp.Or(CheckEnums(&c), RefusalBeforeRules(&c))}
	if entry.Refusal != nil {
		return entry
	}
	var after Item
	after, entry.Rules, entry.Refusal = m.Decide(before, &entry.Call)
	if entry.Refusal == nil {
		entry.Changes, entry.Total = []Change{{Before: before, After: after}}, 1
	}
	return entry
}

// AnswerRead completes the entry of a get or a request, apart from the document.
func (e *Entry) AnswerRead(item func(ItemKey) Item) {
	e.Refusal = RefusalBeforeRules(&e.Call)
	if e.Refusal != nil {
		Clip(&e.Call)
	} else if e.Call.Op == OpGet {
		it := item(e.Call.Key())
		e.Refusal = RequireItem(it)
		if e.Refusal == nil {
			e.Found = &it
		}
	}
}

func (m Moment) push(it Item, c *Call) (Item, Rules, *Refusal) {
	var rules Rules
	switch {
	case c.Hashes != Hashes{} && c.Type != PushUnspecified:
		return it, P11, Refusef(InvalidArgument, "a push takes a type or hashes, not both")
	case c.Error != nil && c.Type != PushRepositoryError:
		return it, P11, Refusef(InvalidArgument, "repository error details need the type REPOSITORY_ERROR")
	case !it.Exists():
		rules = m.pushNew(&it, c)
	case c.Type == PushRequeue && it.HoldAt(m.Now) != Reserved && !m.Reversed.Has(P9):
		return it, P9, Refusef(FailedPrecondition, "only a reserved item can be requeued, and %q is not reserved", it.ID)
	default:
		rules = m.pushExisting(&it, c)
	}
	it.Queue = c.Label()
	rules |= P10
	if c.Payload != "" || m.Reversed.Has(P12) {
		it.Payload = c.Payload
	}
	if it.Payload != "" {
		rules |= P12
	}
	if it.HoldAt(m.Now) == Reserved {
		rules |= P13
	}
	return it, rules, nil
}

func (m Moment) pushNew(it *Item, c *Call) Rules {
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

func (m Moment) pushExisting(it *Item, c *Call) Rules {
	switch {
	case c.Type == PushNotModified:
		return m.notModified(it)
	case c.Type == PushRepositoryError:
		it.Status = Error
		return m.backOff(it, c)
	case c.Type == PushRequeue:
		release(it)
		m.ToBack(it)
		return P9
	case c.Type == PushModified:
		return P6 | m.modify(it)
	case c.Hashes == Hashes{}:
		return P5 | m.keepStatus(it)
	case c.Hashes.AgreeWith(it.Hashes):
		return P2 | m.keepStatus(it)
	case it.Status == NewItem && !m.Reversed.Has(P4):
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

func (m Moment) modify(it *Item) Rules {
	if it.Status == Modified {
		return m.keepStatus(it)
	}
	it.Status = Modified
	m.startOver(it)
	return P14
}

func (m Moment) keepStatus(it *Item) Rules {
	if m.Reversed.Has(P14) {
		m.startOver(it)
	}
	return P14
}

// startOver sends an item to the back and ends its wait. A reservation stays.
func (m Moment) startOver(it *Item) {
	m.ToBack(it)
	if it.HoldAt(m.Now) != Reserved {
		release(it)
	}
}

func (m Moment) notModified(it *Item) Rules {
	errors, failures := it.Errors, it.Failures
	rules := P7 | m.accept(it)
	if m.Reversed.Has(P7) {
		it.Errors, it.Failures = errors, failures
	}
	return rules
}

func (m Moment) accept(it *Item) Rules {
	it.Status = Accepted
	it.Errors, it.Failures = nil, 0
	it.SetProcessingErrors(nil, "")
	release(it)
	m.ToBack(it)
	m.hold(it, AcceptedHold, m.acceptedHold())
	if it.Hold == AcceptedHold {
		return L7
	}
	return 0
}

func (m Moment) acceptedHold() time.Duration {
	hold := m.Settings[SettingAcceptedHold]
	switch {
	case !m.Reversed.Has(L7):
		return hold
	case hold == 0:
		return 4 * time.Hour
	}
	return 0
}

func (m Moment) backOff(it *Item, c *Call) Rules {
	reported := *cmp.Or(c.Error, &RepositoryError{})
	kept := it.Errors[max(0, len(it.Errors)-KeptErrors+1):]
	it.Errors = append(slices.Clone(kept), reported)
	it.Failures++
	wait, longest := m.Settings[SettingBackoff], m.Settings[SettingBackoffMax]
	if m.Reversed.Has(P8) {
		wait = longest
	}
	for n := 1; n < it.Failures && 0 < wait && wait < longest; n++ {
		wait *= 2
	}
	release(it)
	m.ToBack(it)
	m.hold(it, Backoff, min(wait, longest))
	return P8
}

// PollLimit answers a poll itself, with how many items it may take. Each of them then meets Reserve.
func (m Moment) PollLimit(c *Call) (int, Rules, *Refusal) {
	rules := L1 | L2
	if c.Statuses != 0 {
		rules |= L3
	}
	if c.Limit < 0 {
		return 0, L2, Refusef(InvalidArgument, "limit is %d, and may not be negative", c.Limit)
	}
	if c.Limit > MaxPollLimit && m.Reversed.Has(L2) {
		return 0, L2, Refusef(InvalidArgument, "limit is %d, and may be at most %d", c.Limit, MaxPollLimit)
	}
	return min(cmp.Or(c.Limit, DefaultPollLimit), MaxPollLimit), rules, nil
}

// Reserve reserves an item that a poll returns.
func (m Moment) Reserve(it Item) (Item, Rules) {
	rules := L4
	if it.Hold == Reserved {
		rules |= L5
	}
	release(&it)
	if m.Reversed.Has(L5) {
		m.ToBack(&it) // now, since nothing is written when the reservation runs out
	}
	m.hold(&it, Reserved, m.Settings[SettingReservation])
	return it, rules
}

// EndReservation releases a reserved item where it stands. For any other, no rule fires.
func (m Moment) EndReservation(it Item) (Item, Rules) {
	if it.HoldAt(m.Now) != Reserved {
		return it, 0
	}
	release(&it)
	return it, L5
}

// Advance answers a call that moves the clock on. ending counts the reservations that run out up to a time.
func (m Moment) Advance(d time.Duration, ending func(upTo Time) int) (ranOut int, rules Rules, refusal *Refusal) {
	if d > LastReading.Sub(m.Now) {
		return 0, 0, Refusef(InvalidArgument, "the clock stops at the year %d", LastReading.UTC().Year())
	}
	ranOut = ending(m.Now.Add(d))
	if ranOut > 0 {
		rules = L5
	}
	return ranOut, rules, nil
}

func (m Moment) index(was Item, c *Call) (Item, Rules, *Refusal) {
	switch guard := was.Guard(m.Now); {
	case c.Version == "":
		return was, I3, Refusef(InvalidArgument, "index needs a version")
	case c.Container == was.ID:
		return was, I4, Refusef(InvalidArgument, "%q cannot be its own container", was.ID)
	case c.Version <= guard:
		kind, rule := guardOrigin(was, guard)
		code := FailedPrecondition
		if m.Reversed.Has(I3) {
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

// ProvideContainer creates the container that an index call names. If it exists, no rule fires.
func (m Moment) ProvideContainer(container Item, childLabel string) (Item, Rules) {
	if container.Exists() {
		return container, 0
	}
	created := m.create(container)
	if m.Reversed.Has(I4) {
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

func (m Moment) fail(it Item, c *Call) (Item, Rules, *Refusal) {
	if !it.Exists() {
		return it, I5, RequireItem(it)
	}
	var summary string
	if c.Error != nil {
		summary = c.Error.Message
	}
	if len(c.ProcessingErrors) == 0 {
		summary = cmp.Or(summary, defaultProcessingError)
	}
	it.Status = Error
	it.SetProcessingErrors(c.ProcessingErrors, summary)
	release(&it)
	m.ToBack(&it)
	if m.Reversed.Has(I5) {
		m.hold(&it, Backoff, m.Settings[SettingBackoff])
	}
	return it, I5, nil
}

func (m Moment) delete(it Item, c *Call) (Item, Rules, *Refusal) {
	switch guard := it.Guard(m.Now); {
	case c.Version == "":
		return it, D2, Refusef(InvalidArgument, "delete needs a version")
	case !it.Exists():
		return it, D1, RequireItem(it)
	case c.Version < guard:
		kind, rule := guardOrigin(it, guard)
		return it, D2 | rule, Refusef(FailedPrecondition,
			"version %q is below the %s version %q, compared as bytes", c.Version, kind, guard)
	case c.Version == guard && m.Reversed.Has(D2):
		return it, D2, Refusef(FailedPrecondition, "version %q is not above the id's version", c.Version)
	}
	gone, rules := m.remove(it, c.Version)
	return gone, D1 | rules, nil
}

// Sweep answers the call itself. Each item that it takes then meets RemoveAlong.
func (m Moment) Sweep(c *Call) (rules Rules, takesContained bool, refusal *Refusal) {
	if c.Queue == "" && m.Reversed.Has(D4) {
		refusal = Refusef(InvalidArgument, "a sweep needs a queue")
	}
	return D4, !m.Reversed.Has(D5), refusal
}

// RemoveAlong removes an item that no delete names: one under a swept label, or
// one that is contained in a removed item.
func (m Moment) RemoveAlong(it Item, contained bool) (Item, Rules) {
	retained := it.Version
	if m.Reversed.Has(D3) {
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
func (m Moment) remove(it Item, version string) (Item, Rules) {
	gone := Item{
		Source:        it.Source,
		ID:            it.ID,
		Queue:         it.Queue,
		Since:         m.Now,
		Retained:      it.Retained,
		RetainedUntil: it.RetainedUntil,
	}
	if version == "" {
		return gone, 0
	}
	gone.Retained, gone.RetainedUntil = version, m.Now.Add(m.Settings[SettingRetention])
	return gone, D3
}

// RequireItem refuses a call, such as a get, whose id holds no item.
func RequireItem(it Item) *Refusal {
	if it.Exists() {
		return nil
	}
	return Refusef(NotFound, "data source %q has no item %q", it.Source, it.ID)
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
	for i := len(v) - 1; i >= 0; i-- {
		if v[i] != 0xff {
			return string(append([]byte(v[:i]), v[i]+1))
		}
	}
	return v + "0"
}
