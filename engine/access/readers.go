package access

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// Readers lists the principals that an item's chain names as readers, and that the whole chain lets read it. A group
// or an external id is given as the ACL has it, whoever it stands for.
func (c *Checker) Readers(it engine.Item, document *cloudsearch.Document) (readers []string, err error) {
	chain, err := c.chainOf(it, document)
	for _, n := range chain.nodes {
		for _, e := range n.readers {
			if chain.allows(c.directory.subjectOf(e.matches)) {
				readers = append(readers, e.principal)
			}
		}
	}
	return readers, err
}
