package store_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

// model is the queue as a plain map, written from the rule book alone. It
// shares no code with rules.go.
type model struct {
	items    map[string]modelItem
	retained map[string]modelVersion
	now      Time
	settings Settings
	places   int
}

type modelItem struct {
	status                                   Status
	queue, payload, version, hash, container string
	document                                 string
	place, failures                          int
	reservedUntil, waitsUntil                Time
}

type modelVersion struct {
	version string
	until   Time
}

func newModel() *model {
	return &model{
		items:    map[string]modelItem{},
		retained: map[string]modelVersion{},
		now:      store.ManualStart,
		settings: DefaultSettings(),
	}
}

func (m *model) clone() *model {
	clone := *m
	clone.items, clone.retained = maps.Clone(m.items), maps.Clone(m.retained)
	return &clone
}

func (m *model) back() int {
	m.places++
	return m.places
}

func (m *model) guard(id string) string {
	if r := m.retained[id]; r.until > m.now {
		return max(r.version, m.items[id].version)
	}
	return m.items[id].version
}

func (m *model) inPollOrder() []string {
	return slices.SortedFunc(maps.Keys(m.items), func(a, b string) int {
		return cmp.Or(cmp.Compare(m.items[a].status, m.items[b].status), cmp.Compare(m.items[a].place, m.items[b].place))
	})
}

// do returns the call's code, the ids that it polled, and its count.
func (m *model) do(c Call) (code Code, polled []string, count int) {
	label := cmp.Or(c.Queue, "default")
	switch c.Op {
	case OpPush:
		code = m.push(c, label)
	case OpPoll:
		polled = m.poll(c, label)
		count = len(polled)
	case OpIndex:
		code = m.index(c, label)
	case OpFail:
		code = m.fail(c.ID)
	case OpDelete:
		code, count = m.delete(c)
	case OpSweep:
		count = m.sweep(label)
	case OpUnreserve:
		count = m.unreserve(func(it modelItem) bool { return it.queue == label })
	case OpExpire:
		count = m.unreserve(func(modelItem) bool { return true })
	case OpAdvance:
		count = m.advance(c.Duration)
	case OpSet:
		m.settings[c.Setting] = c.Duration
	}
	return code, polled, count
}

func (m *model) poll(c Call, label string) (polled []string) {
	for _, id := range m.inPollOrder() {
		it := m.items[id]
		due := max(it.reservedUntil, it.waitsUntil) <= m.now
		if it.queue == label && c.Statuses.Selects(it.status) && due && len(polled) < cmp.Or(c.Limit, 20) {
			it.reservedUntil = m.now.Add(m.settings[SettingReservation])
			m.items[id] = it
			polled = append(polled, id)
		}
	}
	return polled
}

func (m *model) index(c Call, label string) Code {
	if c.Container == c.ID {
		return InvalidArgument
	}
	if c.Version <= m.guard(c.ID) {
		return FailedPrecondition
	}
	delete(m.retained, c.ID)
	m.items[c.ID] = modelItem{
		status:     Accepted,
		queue:      label,
		payload:    c.Payload,
		version:    c.Version,
		hash:       c.Hashes.Content,
		container:  c.Container,
		document:   string(c.Document),
		place:      m.back(),
		waitsUntil: m.after(m.settings[SettingAcceptedHold]),
	}
	if _, known := m.items[c.Container]; c.Container != "" && !known {
		m.items[c.Container] = modelItem{status: NewItem, queue: "default", place: m.back()}
	}
	return OK
}

func (m *model) fail(id string) Code {
	it, exists := m.items[id]
	if !exists {
		return NotFound
	}
	it.status, it.place, it.reservedUntil, it.waitsUntil = Error, m.back(), 0, 0
	m.items[id] = it
	return OK
}

func (m *model) delete(c Call) (code Code, count int) {
	if _, exists := m.items[c.ID]; !exists {
		return NotFound, 0
	}
	if c.Version < m.guard(c.ID) {
		return FailedPrecondition, 0
	}
	count = m.remove(c.ID)
	m.retained[c.ID] = modelVersion{c.Version, m.now.Add(m.settings[SettingRetention])}
	return OK, count
}

func (m *model) sweep(label string) (count int) {
	for id, it := range m.items {
		if it.queue == label {
			count += m.remove(id)
		}
	}
	return count
}

func (m *model) unreserve(chosen func(modelItem) bool) (count int) {
	for id, it := range m.items {
		if it.reservedUntil > m.now && chosen(it) {
			it.reservedUntil = 0
			m.items[id] = it
			count++
		}
	}
	return count
}

func (m *model) advance(d time.Duration) (ranOut int) {
	for _, it := range m.items {
		if m.now < it.reservedUntil && it.reservedUntil <= m.now.Add(d) {
			ranOut++
		}
	}
	m.now = m.now.Add(d)
	return ranOut
}

func (m *model) counts(label string) store.Counts {
	counts := store.Counts{Queue: label}
	for _, it := range m.items {
		if it.queue != label {
			continue
		}
		counts.ByStatus[it.status]++
		if it.reservedUntil > m.now {
			counts.Reserved++
		}
	}
	return counts
}

func (m *model) after(wait time.Duration) Time {
	if wait == 0 {
		return 0
	}
	return m.now.Add(wait)
}

func (m *model) push(c Call, label string) Code {
	it, exists := m.items[c.ID]
	differs := c.Hashes.Content != "" && c.Hashes.Content != it.hash && it.status != NewItem
	switch {
	case c.Type != PushUnspecified && c.Hashes.Content != "":
		return InvalidArgument
	case c.Type == PushRepositoryError:
		it.status, it.place, it.reservedUntil = Error, m.back(), 0
		it.waitsUntil = m.after(min(m.settings[SettingBackoff]<<min(it.failures, 16), m.settings[SettingBackoffMax]))
		it.failures++
		if !exists {
			it.status = NewItem
		}
	case !exists:
		it.status, it.place = NewItem, m.back()
	case c.Type == PushNotModified:
		it.status, it.place, it.reservedUntil, it.failures = Accepted, m.back(), 0, 0
		it.waitsUntil = m.after(m.settings[SettingAcceptedHold])
	case c.Type == PushRequeue:
		if it.reservedUntil <= m.now {
			return FailedPrecondition
		}
		it.place, it.reservedUntil = m.back(), 0
	case (c.Type == PushModified || differs) && it.status != Modified:
		it.status, it.place, it.waitsUntil = Modified, m.back(), 0
	}
	it.queue, it.payload = label, cmp.Or(c.Payload, it.payload)
	m.items[c.ID] = it
	return OK
}

func (m *model) remove(id string) (count int) {
	it, exists := m.items[id]
	if !exists {
		return 0
	}
	delete(m.items, id)
	if it.version != "" {
		m.retained[id] = modelVersion{it.version, m.now.Add(m.settings[SettingRetention])}
	}
	for child, it := range m.items {
		if it.container == id {
			count += m.remove(child)
		}
	}
	return count + 1
}

const itemLayout = "%s %s %s payload=%s version=%s guard=%s hash=%s in=%s document=%s reserved=%v waits=%v"

// describe lists the items in poll order, in the same form as describeView.
func (m *model) describe() (lines []string) {
	for _, id := range m.inPollOrder() {
		it := m.items[id]
		lines = append(lines, fmt.Sprintf(itemLayout, id, it.queue, it.status, it.payload, it.version,
			m.guard(id), it.hash, it.container, it.document, max(0, it.reservedUntil.Sub(m.now)),
			max(0, it.waitsUntil.Sub(m.now))))
	}
	return lines
}

func describeView(v *engine.View, s store.Scan) (lines []string, err error) {
	s.Source = source
	var documentErr error
	err = v.Each(s, func(it Item) bool {
		var document []byte
		document, documentErr = v.Document(it)
		var reserved, waits time.Duration
		if hold := it.HoldAt(v.Now); hold == Reserved {
			reserved = it.Until.Sub(v.Now)
		} else if hold != Free {
			waits = it.Until.Sub(v.Now)
		}
		lines = append(lines, fmt.Sprintf(itemLayout, it.ID, it.Queue, it.Status, it.Payload, it.Version,
			it.Guard(v.Now), it.Hashes.Content, it.Container, document, reserved, waits))
		return documentErr == nil
	})
	return lines, cmp.Or(err, documentErr)
}
