package access

import (
	"fmt"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Verdict is what an ACL says about a person. Only Permit gives access.
type Verdict uint8

// The verdicts. The zero value is the one that rule A6 passes over.
const (
	Indeterminate Verdict = iota
	Permit
	Deny
)

func (v Verdict) String() string { return [...]string{"indeterminate", "permit", "deny"}[v] }

// Obstacle is a reason for no access, or for no answer, that does not lie in the readers.
type Obstacle uint8

// The obstacles.
const (
	NoObstacle     Obstacle = iota
	NotIndexed              // the item is absent, or was only pushed
	UnmappedPerson          // the person is an external id that is not mapped (rule A2)
	MissingParent           // rules A8 and A9
	Cycle                   // rule A10
	TooDeep                 // rule A7
	UnknownACL              // the store lacks an ACL of the chain, as after a brief listing
)

// Decision says whether a person may read an item, and why.
type Decision struct {
	Person   string
	Item     queue.ItemKey
	Steps    []Step // from the item itself up to the root, or up to the obstacle
	Obstacle Obstacle
	// Missing is the parent that is not indexed, the item at which a cycle closes, or the one whose ACL is unknown.
	Missing queue.ItemKey
}

// Step is one item in a chain of inheritance.
type Step struct {
	Item        queue.ItemKey
	HasACL      bool // an item that a command indexed without one counts as readable by all
	Unknown     bool // the store lacks its ACL
	Own         Verdict
	Matched     string                      // the reader or denied reader that gave Own
	Inheritance cloudsearch.InheritanceType // "" for a root
	Joined      Verdict                     // Own joined with the next step's Joined; Indeterminate after an obstacle
}

// Allowed reports whether the person may read the item.
func (d Decision) Allowed() bool { return len(d.Steps) > 0 && d.Steps[0].Joined == Permit }

// Unknown reports whether the store holds too little to say. Allowed is false then, and is no proof of anything.
func (d Decision) Unknown() bool { return d.Obstacle == UnknownACL }

// DescribeUnknown says that so many items could not be judged, as a clause.
func DescribeUnknown(items int) string {
	return "access to " + text.Count(items, "item") + " is not known, because an ACL was never fetched; " + fetchAdvice
}

const fetchAdvice = "pull --full fetches ACLs"

// Rules returns the rules that the decision rests on.
func (d Decision) Rules() queue.DocumentRules {
	switch d.Obstacle {
	case NotIndexed, UnknownACL:
		return 0
	case UnmappedPerson:
		return queue.A2
	case MissingParent:
		return queue.A8 | queue.A9
	case Cycle:
		return queue.A10
	case TooDeep:
		return queue.A7
	}
	if len(d.Steps) > 1 {
		return queue.A3 | queue.A6
	}
	return queue.A3
}

// Lines explains the decision in text that is safe to print: the answer, and then each step from leaf to root.
func (d Decision) Lines() []string {
	answer := "%s cannot read %s%s."
	if d.Allowed() {
		answer = "%s can read %s%s."
	} else if d.Unknown() {
		answer = "It is not known whether %s can read %s%s."
	}
	lines := []string{fmt.Sprintf(answer, text.Safe(d.Person), d.name(d.Item), d.Reason())}
	for i, step := range d.Steps {
		lines = append(lines, fmt.Sprintf("%d. %s: %s", i+1, d.name(step.Item), step.ownReason()))
		if d.Obstacle == NoObstacle && i+1 < len(d.Steps) {
			parent := d.Steps[i+1]
			lines = append(lines, fmt.Sprintf("   %s joins that with %s from %s: %s",
				text.Safe(string(step.Inheritance)), parent.Joined, d.name(parent.Item), step.Joined))
		}
	}
	return lines
}

// Reason returns "", or a colon and the clause that says why there is no access although no ACL denies it.
func (d Decision) Reason() string {
	switch d.Obstacle {
	case NotIndexed:
		return ": it is not indexed"
	case UnmappedPerson:
		return ": that external id is not mapped to a person"
	case MissingParent:
		return fmt.Sprintf(": it inherits from %s, which is not indexed, so it is hidden from everyone",
			d.name(d.Missing))
	case Cycle:
		return fmt.Sprintf(": its inheritance runs in a circle through %s, so it is hidden from everyone",
			d.name(d.Missing))
	case TooDeep:
		return fmt.Sprintf(": its chain of inheritance has over %d levels, so it is hidden from everyone",
			queue.MaxACLLevels)
	case UnknownACL:
		return fmt.Sprintf(": the ACL of %s was never fetched; %s", d.name(d.Missing), fetchAdvice)
	}
	if len(d.Steps) > 0 && d.Steps[0].Joined == Indeterminate {
		return ": nothing permits it"
	}
	return ""
}

func (s Step) ownReason() string {
	switch {
	case s.Unknown:
		return "unknown, because the store lacks its ACL"
	case !s.HasACL:
		return "permit, because it has no ACL, which counts as readable by all"
	case s.Own == Deny:
		return "deny, because its denied readers include " + text.Safe(s.Matched)
	case s.Own == Permit:
		return "permit, because its readers include " + text.Safe(s.Matched)
	}
	return "indeterminate, because none of its readers or denied readers match"
}

func (d Decision) name(key queue.ItemKey) string {
	id := text.Brief(cloudsearch.DisplayID(key.ID))
	if key.Source != d.Item.Source {
		return id + " in the data source " + text.Brief(key.Source)
	}
	return id
}
