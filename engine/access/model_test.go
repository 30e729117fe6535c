package access

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
)

// model is a naive reading of the rules, which shares no code with the package.
type model struct {
	members map[string][]string
	items   map[string]modelItem
}

type modelItem struct {
	readers, denied     []string
	parent, inheritance string
}

// joinTable is rule A6. Its columns are the own and the parent's verdict: PP PD PI DP DD DI IP ID II.
var joinTable = map[string]string{
	"CHILD_OVERRIDE":  "PPPDDDPDI",
	"PARENT_OVERRIDE": "PDPPDDPDI",
	"BOTH_PERMIT":     "PDDDDDDDD",
}

var (
	modelPeople     = []string{"a@x", "b@x", "c@x", "d@x"}
	modelGroups     = []string{"g@x", "h@x", externalGroup}
	modelPrincipals = slices.Concat(modelPeople, []string{"group:g@x", "group:h@x", externalGroup, external, "everyone"})
)

func (m model) matches(principal, person string, depth int) bool {
	if principal == "everyone" || principal == person || principal == external && person == "d@x" {
		return true
	}
	return depth > 0 && slices.ContainsFunc(m.members[strings.TrimPrefix(principal, "group:")], func(member string) bool {
		return m.matches(member, person, depth-1)
	})
}

// verdict returns P, D, I, or X for a broken chain.
func (m model) verdict(id, person string, depth int) byte {
	it, exists := m.items[id]
	if !exists || depth > len(m.items) {
		return 'X'
	}
	matches := func(principal string) bool { return m.matches(principal, person, len(modelGroups)) }
	own := byte('I')
	if slices.ContainsFunc(it.denied, matches) {
		own = 'D'
	} else if slices.ContainsFunc(it.readers, matches) {
		own = 'P'
	}
	if it.parent == "" {
		return own
	}
	parent := m.verdict(it.parent, person, depth+1)
	if parent == 'X' {
		return parent
	}
	return joinTable[it.inheritance][3*strings.IndexByte("PDI", own)+strings.IndexByte("PDI", parent)]
}

func (m model) readableBy(person string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.items)), func(id string) bool {
		return m.verdict(id, person, 0) != 'P'
	})
}

// randomForest returns a model and the steps that build the same in a store. Some parents are missing or deleted,
// and a few links form cycles.
func randomForest(r *rand.Rand) (model, []string) {
	const size = 16
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	m := model{members: map[string][]string{}, items: map[string]modelItem{}}
	steps := []string{"identity " + external + " d@x"}
	for range 5 {
		group, member := pick(modelGroups), pick(slices.Concat(modelPeople, modelGroups, []string{external}))
		m.members[group] = append(m.members[group], member)
		steps = append(steps, "member "+group+" "+member)
	}
	for range 4 * size {
		n := r.IntN(size)
		id := fmt.Sprint("d/", n)
		if _, exists := m.items[id]; exists && r.IntN(10) == 0 {
			delete(m.items, id)
			steps = append(steps, "delete "+id)
			continue
		}
		it := modelItem{readers: []string{pick(modelPrincipals), pick(modelPrincipals)}[r.IntN(3):]}
		it.denied = []string{pick(modelPrincipals)}[r.IntN(2):]
		step := strings.Join(append([]string{id}, it.readers...), " +")
		step = strings.Join(append([]string{step}, it.denied...), " -")
		if n > 0 && r.IntN(5) > 0 {
			it.parent = fmt.Sprint("d/", r.IntN(n+r.IntN(8)/7*3))
			it.inheritance = pick(slices.Sorted(maps.Keys(joinTable)))
			step += " " + it.inheritance + "=" + it.parent
		}
		m.items[id] = it
		steps = append(steps, step)
	}
	return m, steps
}

// A failure repeats with go test -run 'TestRandomForests/seed_N$'.
func TestRandomForests(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m, steps := randomForest(rand.New(rand.NewPCG(seed, 0)))
			e := storeWith(t, strings.Join(steps, ";"))
			for _, person := range append(modelPeople, "stranger@x") {
				if got, want := readableBy(t, e, person), m.readableBy(person); !slices.Equal(got, want) {
					t.Errorf("%s: got %v, want %v, after:\n%s", person, got, want, strings.Join(steps, "\n"))
				}
			}
			for id := range m.items {
				compareHidden(t, e, m, id)
			}
		})
	}
}

// compareHidden checks how many items the deletion of id would hide.
func compareHidden(t *testing.T, e *engine.Engine, m model, id string) {
	after := model{members: m.members, items: maps.Clone(m.items)}
	delete(after.items, id)
	want := 0
	for other := range after.items {
		if m.verdict(other, "", 0) != 'X' && after.verdict(other, "", 0) == 'X' {
			want++
		}
	}
	must(t, e.Look(func(v *engine.View) error {
		loss, err := v.WouldRemove(queue.Call{Op: queue.OpDelete, Source: source, ID: id}, 0)
		if loss.Hidden != want {
			t.Errorf("deleting %s: got %d hidden items, want %d", id, loss.Hidden, want)
		}
		return err
	}))
}
