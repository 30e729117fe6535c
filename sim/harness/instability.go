package harness

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/indexq/indexq/sim/diff"
)

// exemption says how much of a field is left out of a comparison, because it differs between two runs from nothing.
type exemption uint8

const (
	nothingExempt exemption = iota
	stampsExempt
	fieldExempt
)

// stamp matches what a program writes to say when it ran, or which run it was: a time, a count of seconds, a UUID.
var stamp = regexp.MustCompile(
	`(\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d([.,]\d+)?|\d{8}T\d{6}|\d{9,}(\.\d+)?|[[:xdigit:]]{8}-[[:xdigit:]-]{27}`)

func (e exemption) apply(value string) string {
	switch e {
	case stampsExempt:
		return stamp.ReplaceAllString(value, "(a time)")
	case fieldExempt:
		return "(not compared)"
	}
	return value
}

// instability is what differs between two references of one repository. All seeds share it.
type instability struct {
	mu       sync.Mutex
	exempt   map[itemField]exemption
	examined map[itemField]bool
}

// itemField is a field of one item, as displayed, or of every item.
type itemField struct{ item, field string }

func (u *instability) exemptionOf(item, field string) exemption {
	u.mu.Lock()
	defer u.mu.Unlock()
	return max(u.exempt[itemField{item, field}], u.exempt[itemField{field: field}])
}

// isUnexamined reports whether a field differs of which it is not known yet whether it ever stays the same.
func (u *instability) isUnexamined(differences []difference, displayID func(string) string) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.ContainsFunc(differences, func(d difference) bool {
		return slices.ContainsFunc(d.Fields, func(f diff.FieldDifference) bool {
			return !u.examined[itemField{displayID(d.ID), f.Name}]
		})
	})
}

// examineInstability builds a second reference, and exempts what differs from the first.
func (s *session) examineInstability(ctx context.Context, differences []difference) error {
	first := s.truths[s.round]
	// A time in whole seconds would be the same in two runs within one second.
	s.onLongWait()
	if err := s.options.awaitNextSecond(ctx, first.referenceRun.endedAt); err != nil {
		return err
	}
	var second *playedRun
	err := s.withNewBranch(ctx, func(b *branch) (err error) {
		for n := 0; n < first.referenceRun.attempt && err == nil; n++ {
			second, err = b.run(ctx, nil)
		}
		return err
	})
	if err != nil {
		return err
	}
	u := s.instability
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, d := range differences {
		for _, f := range d.Fields {
			u.examined[itemField{s.displayID(d.ID), f.Name}] = true
		}
	}
	u.learn(first.reference, second.index, s.displayID)
	return nil
}

// learn exempts only the stamps of a field, if that is enough. Otherwise it exempts the field, but only in its one item
// if there is only one. Who can read an item is never exempt.
func (u *instability) learn(first, second index, displayID func(string) string) {
	items := map[string][]string{}
	for key, item := range first {
		other := second[key]
		for name, value := range item.Fields {
			switch {
			case other == nil || other.Fields[name] == value || name == diff.HashField || name == diff.ReadersField:
			case stampsExempt.apply(value) == stampsExempt.apply(other.Fields[name]):
				u.exempt[itemField{field: name}] = max(u.exempt[itemField{field: name}], stampsExempt)
			default:
				items[name] = append(items[name], displayID(key.ID))
			}
		}
	}
	for name, ids := range items {
		if len(ids) == 1 && len(first) > 1 {
			u.exempt[itemField{ids[0], name}] = fieldExempt
		} else {
			u.exempt[itemField{field: name}] = fieldExempt
		}
	}
}

// describe names what is exempt.
func (u *instability) describe() (names []string) {
	for f, e := range u.exempt {
		switch {
		case e == stampsExempt:
			names = append(names, "the time stamps in "+f.field)
		case f.item != "":
			names = append(names, f.field+" of "+f.item)
		default:
			names = append(names, f.field)
		}
	}
	slices.Sort(names)
	return names
}
