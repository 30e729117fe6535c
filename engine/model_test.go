package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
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
	place, failures                          int
	reservedUntil, waitsUntil                Time
}

type modelVersion struct {
	version string
	until   Time
}

func newModel() *model {
	return &model{items: map[string]modelItem{}, retained: map[string]modelVersion{}, now: manualStart, settings: DefaultSettings()}
}

func (m *model) clone() *model {
	clone := *m
	clone.items, clone.retained = maps.Clone(m.items), maps.Clone(m.retained)
	return &clone
}

func (m *model) back() int { m.places++; return m.places }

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
	it, exists := m.items[c.ID]
	label := cmp.Or(c.Queue, "default")
	switch c.Op {
	case OpPush:
		return m.push(c, label), nil, 0
	case OpPoll:
		for _, id := range m.inPollOrder() {
			it := m.items[id]
			if it.queue == label && c.Statuses.Selects(it.status) && max(it.reservedUntil, it.waitsUntil) <= m.now && len(polled) < cmp.Or(c.Limit, 20) {
				it.reservedUntil = m.now.Add(m.settings[SettingReservation])
				m.items[id], polled = it, append(polled, id)
			}
		}
		return OK, polled, len(polled)
	case OpIndex:
		if c.Container == c.ID {
			return InvalidArgument, nil, 0
		}
		if c.Version <= m.guard(c.ID) {
			return FailedPrecondition, nil, 0
		}
		delete(m.retained, c.ID)
		m.items[c.ID] = modelItem{status: Accepted, queue: label, payload: c.Payload, version: c.Version, hash: c.Hashes.Content,
			container: c.Container, place: m.back(), waitsUntil: m.after(m.settings[SettingAcceptedHold])}
		if _, known := m.items[c.Container]; c.Container != "" && !known {
			m.items[c.Container] = modelItem{status: NewItem, queue: "default", place: m.back()}
		}
	case OpFail:
		if !exists {
			return NotFound, nil, 0
		}
		it.status, it.place, it.reservedUntil, it.waitsUntil = Error, m.back(), 0, 0
		m.items[c.ID] = it
	case OpDelete:
		if !exists {
			return NotFound, nil, 0
		}
		if c.Version < m.guard(c.ID) {
			return FailedPrecondition, nil, 0
		}
		count = m.remove(c.ID)
		m.retained[c.ID] = modelVersion{c.Version, m.now.Add(m.settings[SettingRetention])}
	case OpSweep:
		for id, it := range m.items {
			if it.queue == label {
				count += m.remove(id)
			}
		}
	case OpUnreserve, OpExpire:
		for id, it := range m.items {
			if it.reservedUntil > m.now && (c.Op == OpExpire || it.queue == label) {
				it.reservedUntil = 0
				m.items[id] = it
				count++
			}
		}
	case OpAdvance:
		for _, it := range m.items {
			if m.now < it.reservedUntil && it.reservedUntil <= m.now.Add(c.Duration) {
				count++
			}
		}
		m.now = m.now.Add(c.Duration)
	case OpSet:
		m.settings[c.Setting] = c.Duration
	}
	return OK, nil, count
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
		if it.failures++; !exists {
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
	if delete(m.items, id); it.version != "" {
		m.retained[id] = modelVersion{it.version, m.now.Add(m.settings[SettingRetention])}
	}
	for child, it := range m.items {
		if it.container == id {
			count += m.remove(child)
		}
	}
	return count + 1
}

const itemLayout = "%s %s %s payload=%s version=%s guard=%s hash=%s in=%s reserved=%v waits=%v"

// describe lists the items in poll order, in the same form as describeView.
func (m *model) describe() (lines []string) {
	for _, id := range m.inPollOrder() {
		it := m.items[id]
		lines = append(lines, fmt.Sprintf(itemLayout, id, it.queue, it.status, it.payload, it.version, m.guard(id), it.hash, it.container,
			max(0, it.reservedUntil.Sub(m.now)), max(0, it.waitsUntil.Sub(m.now))))
	}
	return lines
}

func describeView(v *View, s Scan) (lines []string, err error) {
	s.Source = source
	err = v.Each(s, func(it Item) bool {
		var reserved, waits time.Duration
		if hold := it.HoldAt(v.Now); hold == Reserved {
			reserved = it.Until.Sub(v.Now)
		} else if hold != Free {
			waits = it.Until.Sub(v.Now)
		}
		lines = append(lines, fmt.Sprintf(itemLayout, it.ID, it.Queue, it.Status, it.Payload, it.Version, it.Guard(v.Now), it.Hashes.Content,
			it.Container, reserved, waits))
		return true
	})
	return lines, err
}
