package harness

import (
	"context"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
)

// AccessChange says who can read an item and should not (Gained), and who should and cannot (Lost).
type AccessChange struct {
	Item   string   `json:"item"`
	Gained []string `json:"gained"`
	Lost   []string `json:"lost"`
}

// accessChanges compares the readers of the items that both the index and the reference hold. They can differ in an
// item whose own document is right, if it inherits from one that is wrong or missing.
func (p *playing) accessChanges(ctx context.Context, view *engine.View, differences []difference) (
	[]access.Change, error,
) {
	actual, err := access.TakeSnapshot(ctx, view)
	if err != nil {
		return nil, err
	}
	absent := map[engine.ItemKey]bool{}
	for _, d := range differences {
		absent[d.item().OnWire()] = absent[d.item().OnWire()] || d.isOnOneSide()
	}
	return slices.DeleteFunc(access.Compare(p.reference.access, actual), func(c access.Change) bool {
		return absent[c.Item.OnWire()]
	}), nil
}

// addAccess adds the changes to a violation, as data and in words.
func (s *seedTest) addAccess(v *violation, changes []access.Change) {
	if len(changes) > 0 {
		v.details = append(v.details, "Access, compared with a run from nothing:")
	}
	for i, change := range changes {
		change.Item.ID = s.displayID(change.Item.ID)
		v.access = append(v.access, AccessChange{
			Item:   change.Item.ID,
			Gained: append([]string{}, change.Gained...),
			Lost:   append([]string{}, change.Lost...),
		})
		if i < shownItems {
			v.details = append(v.details, "  "+change.String())
		}
	}
	if more := len(changes) - shownItems; more > 0 {
		v.details = append(v.details, fmt.Sprintf("  and %d more", more))
	}
}
