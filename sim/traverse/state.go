// Package traverse runs an A/B traversal one call at a time.
package traverse

import (
	"fmt"

	"github.com/indexq/indexq/engine/queue"
)

// Phase is what a traversal does next.
type Phase uint8

// The phases.
const (
	Idle Phase = iota
	Push
	Poll
	Fetch // only in a walkthrough of one item; a traversal fetches as it indexes
	Index
	Sweep
	Swap
)

// State is how far a traversal has come. It is a value: keep a copy to go back to it.
type State struct {
	Phase Phase
	Label string // the one being filled
	// First says that no traversal of this source has finished yet.
	First bool
	// Single marks the walkthrough of one item, which sweeps nothing.
	Single bool
	// Listing is the repository as it was last listed. Pushed of its ids are done.
	Listing []string
	Pushed  int
	// Indexed, Unreadable and Refused count documents.
	Indexed, Unreadable, Refused int
	// Blocked says why this traversal must not sweep.
	Blocked string

	checked    uint64       // the newest call that checkOwnership has covered, or that the traversal made itself
	singleID   string       // the document of a walkthrough
	polled     []queue.Item // reserved, and not indexed yet
	skipErrors bool         // a polled document was unreadable; polling ERROR again might never end
}

// Other returns the label that is not this one.
func Other(label string) string {
	if label == "A" {
		return "B"
	}
	return "A"
}

// Narration says what the next step does, and why.
func (s State) Narration() string {
	oldLabel := Other(s.Label)
	switch {
	case s.Phase == Idle:
		return "Next, a traversal lists the repository. Change a document first to see how the traversal finds it."
	case s.Phase == Push && s.Single:
		return "The push carries the document's hash. An unknown id becomes a NEW_ITEM, and a different hash MODIFIED."
	case s.Phase == Push && s.First:
		return fmt.Sprintf("The first traversal pushes every document under %s, with its hash. Each becomes a NEW_ITEM.",
			s.Label)
	case s.Phase == Push:
		return fmt.Sprintf("Each document found is pushed under %s and so leaves %s. "+
			"Its hash decides: new, unchanged or MODIFIED.", s.Label, oldLabel)
	case s.Phase == Poll:
		return fmt.Sprintf("A poll of %s reserves the items that need work: ERROR first, then MODIFIED, then NEW_ITEM.",
			s.Label)
	case s.Phase == Fetch:
		return "The connector reads the polled document from the repository. The queue is not involved."
	case s.Phase == Index:
		return "Indexing a polled item stores its hash, makes it ACCEPTED and searchable, and ends its reservation."
	case s.Phase == Sweep && s.Blocked != "":
		return "The listing is incomplete, so the sweep is skipped: it would remove documents that still exist."
	case s.Phase == Sweep && s.First:
		return fmt.Sprintf("The connector sweeps %s, as it will after every traversal that fills %s. "+
			"No traversal has used %[1]s yet.", oldLabel, s.Label)
	case s.Phase == Sweep:
		return fmt.Sprintf("What is still under %s was not found by this traversal. The sweep removes it from the index.",
			oldLabel)
	}
	return fmt.Sprintf("The connector saves its checkpoint, so that the next traversal fills %s and sweeps %s.",
		oldLabel, s.Label)
}

// Leaves reports whether the traversal has finished pushing and left the item under the label that it will sweep.
func (s State) Leaves(it queue.Item) bool {
	willSweep := !s.Single && s.Phase > Push && s.Phase <= Sweep && s.Blocked == ""
	return willSweep && it.Exists() && it.Queue == Other(s.Label)
}

// SamePhase reports whether a later state lies in the same step of the guide's figure. The listing belongs to the
// pushes.
func (s State) SamePhase(later State) bool {
	if s.Phase == Idle {
		return later.Phase == Push
	}
	group := func(s State) Phase {
		if s.Phase == Index && !s.Single {
			return Poll
		}
		return s.Phase
	}
	return group(s) == group(later)
}
