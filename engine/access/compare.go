package access

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Snapshot holds the ACLs and the groups of a store in memory, so that they can be compared after it is closed.
type Snapshot struct {
	directory directory
	nodes     map[queue.ItemKey]*node // by wire id
}

// TakeSnapshot reads the ACL of every indexed item.
func TakeSnapshot(ctx context.Context, v *engine.View) (*Snapshot, error) {
	c, err := NewChecker(v)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{directory: c.directory, nodes: map[queue.ItemKey]*node{}}
	for _, source := range v.Sources() {
		err := v.EachDocument(ctx, source, "", func(it queue.Item, document *cloudsearch.Document) (bool, error) {
			n, err := c.nodeOf(it, document)
			s.nodes[it.Key().OnWire()] = n
			return true, err
		})
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// chainOf returns an empty chain for an item that is not indexed.
func (s *Snapshot) chainOf(key queue.ItemKey) chain {
	if s.nodes[key] == nil {
		return chain{}
	}
	c, _ := followChain(s.nodes[key], func(parent queue.ItemKey) (*node, error) { return s.nodes[parent], nil })
	return c
}

// Change says who gained and who lost access to an item. Each is a principal: a person, a group (which stands for
// somebody who belongs to it and is not named otherwise), or "everyone" (anybody whom the ACLs do not name).
type Change struct {
	Item         queue.ItemKey
	Gained, Lost []string
}

// Compare lists, by data source and id, the items whose readers differ. That includes an item whose own ACL is the
// same but whose parent's is not, and an item that only one snapshot has.
//
// It tries each principal that the ACLs name, and each known member of their groups. It does not try a stranger who
// belongs to several groups at once.
func Compare(before, after *Snapshot) []Change {
	nodes := maps.Clone(before.nodes)
	maps.Copy(nodes, after.nodes)
	var changes []Change
	for key, n := range nodes {
		change := Change{Item: n.key}
		was, is := before.chainOf(key), after.chainOf(key)
		for _, principal := range sortedSet(before.candidates(was), after.candidates(is)) {
			could := was.allows(before.directory.subjectOf(principal))
			can := is.allows(after.directory.subjectOf(principal))
			if can && !could {
				change.Gained = append(change.Gained, principal)
			} else if could && !can {
				change.Lost = append(change.Lost, principal)
			}
		}
		if change.Gained != nil || change.Lost != nil {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Item.Source, b.Item.Source), cmp.Compare(a.Item.ID, b.Item.ID))
	})
	return changes
}

func (s *Snapshot) candidates(c chain) []string {
	named := slices.Concat(c.principals())
	candidates := slices.Clone(named)
	for _, principal := range named {
		candidates = append(candidates, s.directory.peopleIn(principal)...)
	}
	return candidates
}

func sortedSet(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// String describes the change in text that is safe to print, such as "a: ann@example.com gained access".
func (c Change) String() string {
	var parts []string
	if len(c.Gained) > 0 {
		parts = append(parts, text.List(c.Gained, len(c.Gained))+" gained access")
	}
	if len(c.Lost) > 0 {
		parts = append(parts, text.List(c.Lost, len(c.Lost))+" lost access")
	}
	return text.Brief(cloudsearch.DisplayID(c.Item.ID)) + ": " + strings.Join(parts, "; ")
}
