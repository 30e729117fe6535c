package doctor

import (
	"slices"

	"github.com/indexq/indexq/engine"
)

// maxStateItems is more than a connector needs for its state, and fewer than most have documents.
const maxStateItems = 10

// stateItems are the items in which a connector keeps its own state, such as a checkpoint: it reads them with get, and
// writes them with a payload and no hash. They are no documents, so no poll or pass is expected to reach them.
type stateItems struct {
	IDs []string
	// TooMany says that the connector treats its documents so too. Then no item counts as state.
	TooMany bool
}

func holdsState(payload string, hashes engine.Hashes) bool {
	return payload != "" && hashes == engine.Hashes{}
}

// see takes note of a call, refused or not.
func (s *stateItems) see(c *call) {
	sent := &c.Call
	switch {
	case s.TooMany:
	case sent.Op == engine.OpGet && sent.Wire != nil && !s.has(sent.ID):
		absent := c.Refusal != nil && c.Refusal.Code == engine.NotFound
		if absent || c.Found != nil && holdsState(c.Found.Payload, c.Found.Hashes) {
			s.IDs = append(s.IDs, sent.ID)
		}
		if len(s.IDs) > maxStateItems {
			*s = stateItems{TooMany: true}
		}
	case len(s.IDs) > 0 && (sent.Op == engine.OpPush || sent.Op == engine.OpIndex):
		if !holdsState(sent.Payload, sent.Hashes) {
			s.IDs = slices.DeleteFunc(s.IDs, func(id string) bool { return id == sent.ID })
		}
	}
}

func (s *stateItems) has(id string) bool { return slices.Contains(s.IDs, id) }
