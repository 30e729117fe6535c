package access

import (
	"slices"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// node is the ACL of an indexed item.
type node struct {
	key             queue.ItemKey
	hasACL          bool
	unknown         bool // it has an ACL, which the store lacks
	readers, denied []entry
	parent          queue.ItemKey // by wire id; zero for a root
	inheritance     cloudsearch.InheritanceType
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

// followChain takes a function that finds a parent, or returns nil if it is not indexed.
func followChain(leaf *node, find func(queue.ItemKey) (*node, error)) (chain, error) {
	c := chain{nodes: []*node{leaf}}
	for last := leaf; last.parent != (queue.ItemKey{}) && c.obstacle == NoObstacle; {
		parent, err := find(last.parent)
		switch {
		case err != nil:
			return c, err
		case parent == nil:
			c.obstacle = MissingParent
			c.missing = last.parent
		case slices.ContainsFunc(c.nodes, func(n *node) bool { return n.key == parent.key }):
			c.obstacle = Cycle
			c.missing = parent.key
		case len(c.nodes) == queue.MaxACLLevels:
			c.obstacle = TooDeep
		default:
			c.nodes = append(c.nodes, parent)
			last = parent
		}
	}
	if top := c.nodes[len(c.nodes)-1]; top.unknown {
		c.obstacle = UnknownACL
		c.missing = top.key
	}
	return c, nil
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
			step.Joined = join(n.inheritance, step.Own, steps[i+1].Joined)
		}
		steps[i] = step
	}
	return steps
}

func (c chain) allows(s subject) bool { return len(c.nodes) > 0 && c.judge(s)[0].Joined == Permit }

// ownStep applies rule A3.
func (n *node) ownStep(s subject) Step {
	step := Step{Item: n.key, HasACL: n.hasACL, Unknown: n.unknown, Inheritance: n.inheritance}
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
	case inheritance == cloudsearch.ChildOverride && own != Indeterminate:
		return own
	case inheritance == cloudsearch.ChildOverride:
		return parent
	case inheritance == cloudsearch.ParentOverride && parent != Indeterminate:
		return parent
	case inheritance == cloudsearch.ParentOverride:
		return own
	case own == Permit && parent == Permit:
		return Permit
	}
	return Deny
}

// principals lists what the chain's readers and denied readers match.
func (c chain) principals() (readers, denied []string) {
	for _, n := range c.nodes {
		for _, e := range n.readers {
			readers = append(readers, e.matches)
		}
		for _, e := range n.denied {
			denied = append(denied, e.matches)
		}
	}
	return readers, denied
}
