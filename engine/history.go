package engine

// Entry returns call seq, if the journal still holds it.
func (v *View) Entry(seq uint64) (entry Entry, found bool, err error) {
	return readEntry(v.snapshot, seq)
}

// Entries visits the calls between two numbers, both included, until visit
// returns false. It goes backward if from is above to.
func (v *View) Entries(from, to uint64, visit func(Entry) bool) error {
	first, last := max(min(from, to), v.FirstSeq), min(max(from, to), v.Seq)
	return eachEntry(v.snapshot, first, last, from > to, func(e Entry) error { return stopUnless(visit(e)) })
}

// EachChange visits all changes of a call, however many.
func (v *View) EachChange(e Entry, visit func(Change)) error {
	return eachChange(v.snapshot, e, false, func(c Change) error {
		visit(c)
		return nil
	})
}

// Event is one call in the life of an item. For a refused call, Before and
// After are the same.
type Event struct {
	Entry Entry
	Change
}

// History returns up to limit of the calls that changed an id, or were refused
// by it, newest first. It outlives the item.
func (v *View) History(source, id string, limit int) ([]Event, error) {
	it, err := v.Item(source, id)
	if err != nil {
		return nil, err
	}
	return v.HistoryOf(it, limit)
}

// HistoryOf is History for an item that has been read from this view.
func (v *View) HistoryOf(it Item, limit int) ([]Event, error) {
	var events []Event
	for at := it.last; at.seq >= v.FirstSeq && len(events) < limit; {
		event, err := v.event(it.Key(), at)
		if err != nil {
			return events, err
		}
		if n := len(events) - 1; n >= 0 && events[n].Entry.Seq == at.seq {
			events[n].Before = event.Before
		} else if at.seq <= v.Seq {
			events = append(events, event)
		}
		at = event.Before.last
	}
	return events, nil
}

func (v *View) event(id ItemKey, at ref) (Event, error) {
	entry, _, err := readEntry(v.snapshot, at.seq)
	if err != nil {
		return Event{}, err
	}
	if entry.Refusal != nil && entry.Found != nil {
		return Event{entry, Change{*entry.Found, *entry.Found}}, nil
	}
	changes, err := readPart(v.snapshot, entry, at.part)
	event, found := Event{Entry: entry}, false
	for _, c := range changes {
		if c.After.Key() != id {
			continue
		}
		event.After = c.After
		if !found {
			event.Before, found = c.Before, true
		}
	}
	if err == nil && !found {
		err = errDamaged
	}
	return event, err
}
