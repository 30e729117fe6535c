package harness

import (
	"context"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/diff"
)

// instability is what differs between two references of one repository, such as the time of the crawl.
type instability struct {
	// fields differ in several items, and are compared in none.
	fields []string
	// items holds each other field that differs, with its one item. A single status page that shows the time must not
	// exempt the content of every document.
	items map[string]engine.ItemKey
}

func (u *instability) explains(item engine.ItemKey, d diff.Difference) bool {
	if u == nil || d.Failed || len(d.Fields) == 0 {
		return false
	}
	return !slices.ContainsFunc(d.Fields, func(f diff.FieldDifference) bool { return u.items[f.Name] != item })
}

func (p *playing) findInstability(ctx context.Context, round int) error {
	// A time in whole seconds would be the same in two runs within one second.
	if err := p.options.awaitNextSecond(ctx, p.reference.builtAt); err != nil {
		return err
	}
	second, err := p.buildReference(ctx, round)
	if err != nil {
		return err
	}
	differences, err := p.againstReference(ctx, second.items, p.reference.items)
	items := map[string][]engine.ItemKey{}
	for _, d := range differences {
		for _, field := range d.Fields {
			items[field.Name] = append(items[field.Name], engine.ItemKey{Source: d.source, ID: d.ID})
		}
	}
	p.unstable = &instability{items: map[string]engine.ItemKey{}}
	for name, keys := range items {
		if len(keys) > 1 || len(second.indexed) == 1 {
			p.unstable.fields = append(p.unstable.fields, name)
		} else {
			p.unstable.items[name] = keys[0]
		}
	}
	return err
}
