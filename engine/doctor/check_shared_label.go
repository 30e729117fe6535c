package doctor

import (
	"math"

	"github.com/indexq/indexq/engine"
)

// SharedLabel is a sweep that removes another connector's items.
const SharedLabel Mistake = 25

var sharedLabelCheck = check{
	mistake: SharedLabel,
	about: Description{
		Name:     "shared-label",
		Sign:     "A sweep removes items that another `connectorName` wrote last.",
		Harm:     "Connectors that share a label remove one another's documents.",
		Fix:      "Give each connector labels of its own, or a data source of its own.",
		Innocent: "both names belong to one connector, which lists the whole repository under either",
	},
	newState: stateOf[sharedLabel],
}

type sharedLabel struct {
	// Writers holds, for each item, the number of the connector that wrote it last, or 0 if that gave no name.
	Writers column[uint16]
	// Names holds the connectors' names from number 1 on, and Numbers is its inverse.
	Names   []string
	Numbers table[string, uint16]
}

func (s *sharedLabel) wrote(c *call, _ *engine.Change) {
	if c.Call.Op != engine.OpFail {
		s.Writers.set(c.item, s.numberOf(c))
	}
}

func (s *sharedLabel) numberOf(c *call) uint16 {
	name := c.Call.Connector
	if number, known := s.Numbers[name]; known || name == "" {
		return number
	}
	if len(s.Names) == math.MaxUint16 {
		c.overflowed()
		return 0
	}
	s.Names = append(s.Names, name)
	s.Numbers.put(c, name, uint16(len(s.Names)))
	return uint16(len(s.Names))
}

func (s *sharedLabel) removed(c *call, item *engine.Item) {
	writer := s.Writers.get(c.item)
	s.Writers.set(c.item, 0)
	sweeper := c.Call.Connector
	if c.Call.Op == engine.OpSweep && writer != 0 && sweeper != "" && s.Names[writer-1] != sweeper {
		c.report(occurrence{id: item.ID, calls: []uint64{c.Seq}},
			"The sweep of %s by %s removed %s, which %s had written last (rule D4).",
			c.label, sweeper, itemID(item.ID), s.Names[writer-1])
	}
}
