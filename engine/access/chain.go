package access

import (
	"cmp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// node is the ACL of an indexed item.
type node struct {
	Step            // without its verdicts
	readers, denied []entry
	parent          queue.ItemKey // by wire id; zero for a root
}

// entry is a principal in an ACL.
type entry struct {
	principal string
	matches   string // the principal, or the address that a mapped external id stands for
}

// chain is an item and those that it inherits from, leaf first, as far as they can be followed.
type chain struct {
	nodes    []*node
	obstacle Obstacle
	missing  queue.ItemKey
}

func (c *Checker) follow(leaf *node) chain {
	ch, top := chain{nodes: []*node{leaf}}, leaf
	for top.parent != (queue.ItemKey{}) && ch.obstacle == NoObstacle {
		switch parent := c.parent(top.parent); {
		case parent == nil:
			ch.obstacle, ch.missing = MissingParent, top.parent
		case slices.ContainsFunc(ch.nodes, func(n *node) bool { return n.Item == parent.Item }):
			ch.obstacle, ch.missing = Cycle, parent.Item
		case len(ch.nodes) == queue.MaxACLLevels:
			ch.obstacle = TooDeep
		default:
			ch.nodes, top = append(ch.nodes, parent), parent
		}
	}
	if top.Unknown {
		ch.obstacle, ch.missing = UnknownACL, top.Item
	}
	return ch
}

// judge gives each item of the chain its own verdict and, if the chain is whole, the joined one.
func (c chain) judge(s subject) []Step {
	steps := make([]Step, len(c.nodes))
	for i, n := range slices.Backward(c.nodes) {
		step := n.ownStep(s)
		switch {
		case c.obstacle != NoObstacle:
		case i == len(steps)-1:
			step.Joined = step.Own
		default:
			step.Joined = join(n.Inheritance, step.Own, steps[i+1].Joined)
		}
		steps[i] = step
	}
	return steps
}

func (c chain) allows(s subject) bool { return c.judge(s)[0].Joined == Permit }

// ownStep applies rule A3.
func (n *node) ownStep(s subject) Step {
	step := n.Step
	matches := func(e entry) bool { return s[e.matches] }
	if i := slices.IndexFunc(n.denied, matches); i >= 0 {
		step.Own = Deny
		step.Matched = n.denied[i].principal
	} else if i := slices.IndexFunc(n.readers, matches); i >= 0 {
		step.Own = Permit
		step.Matched = n.readers[i].principal
	}
	return step
}

// join applies rule A6. A type that we do not know, which only an import can bring, counts as the strictest.
func join(inheritance cloudsearch.InheritanceType, own, parent Verdict) Verdict {
	switch {
	case inheritance == cloudsearch.ChildOverride:
		return cmp.Or(own, parent)
	case inheritance == cloudsearch.ParentOverride:
		return cmp.Or(parent, own)
	case own == Permit && parent == Permit:
		return Permit
	}
	return Deny
}

// entries lists the chain's readers that stand for somebody, and what its denied readers match.
func (c chain) entries() (readers []entry, denied subject) {
	denied = subject{}
	for _, n := range c.nodes {
		readers = append(readers, n.readers...)
		for _, e := range n.denied {
			denied[e.matches] = true
		}
	}
	isNobody := func(e entry) bool { return strings.HasPrefix(e.principal, cloudsearch.UnknownPrefix) }
	return slices.DeleteFunc(readers, isNobody), denied
}
