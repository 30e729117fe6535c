package model

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/traverse"
)

// The bugs in how a connector uses labels, reservations and statuses.

// inBadTraversal is true for every third traversal, from the second on.
func (s *Sim) inBadTraversal() bool { return s.traversals%3 == 1 }

func stopListingEarly(s *Sim, documents []document) []document {
	if s.inBadTraversal() {
		return documents[:len(documents)/5]
	}
	return documents
}

func leaveOutFolders(s *Sim, documents []document) []document {
	if s.inBadTraversal() {
		return slices.DeleteFunc(documents, func(d document) bool { return d.Folder && d.id != root })
	}
	return documents
}

func sweepTheFilledLabel(_ *Sim, c *queue.Call) {
	if c.Op == queue.OpSweep {
		c.Queue = traverse.Other(c.Queue)
	}
}

func forgetLabel(saved *checkpoint) { saved.label = firstLabel }

// alwaysFillA keeps the incremental passes of a connector that has forgotten its label under the same one.
func alwaysFillA(_ *Sim, c *queue.Call) {
	if c.Queue != "" && c.Op != queue.OpSweep {
		c.Queue = firstLabel
	}
}

// dropLabel spares the first traversal of the full strategy, which has not given the items a label yet.
func dropLabel(s *Sim, c *queue.Call) {
	if indexesAffected(c) && (s.traversals > 0 || s.config.Strategy == AB) {
		c.Queue = ""
	}
}

func indexAnotherHash(_ *Sim, c *queue.Call) {
	if c.Op == queue.OpIndex {
		c.Hashes.Content = "md5:" + c.Hashes.Content
	}
}

func answersOrReleases(c queue.Call) bool { return indexesAffected(&c) || c.Op == queue.OpUnreserve }

func failToRead(s *Sim, id string) (document, fetchResult) {
	d, result := s.repository.fetch(id)
	if result == found && affected(id) {
		return d, unreadable
	}
	return d, result
}

func dropVersionPadding(_ *Sim, c *queue.Call) { c.Version = strings.TrimLeft(c.Version, "0") }

// editBeforeIndex edits a document that a worker is about to index, and pushes the change at once, as a listener
// for notifications would.
func editBeforeIndex(s *Sim, c *queue.Call) {
	d, exists := s.repository.get(c.ID)
	if !indexesAffected(c) || s.troubleOver() || !exists || d.Revision > 2 {
		return
	}
	s.repository.put(d)
	push := queue.Call{Op: queue.OpPush, ID: d.id, Queue: c.Queue, Type: queue.PushModified}
	if s.config.Strategy == AB {
		push.Type = queue.PushUnspecified
		push.Hashes.Content = document{Document: s.repository.documents[d.id]}.hash()
	}
	s.apply(push)
}

func dropPayload(_ *Sim, c *queue.Call) {
	if c.Op == queue.OpIndex {
		c.Payload = ""
	}
}

func answerNotModified(_ *Sim, c *queue.Call) {
	if indexesAffected(c) {
		*c = queue.Call{Op: queue.OpPush, ID: c.ID, Queue: c.Queue, Type: queue.PushNotModified}
	}
}

func neverPollModified(_ *Sim, c *queue.Call) {
	if c.Op != queue.OpPoll {
		return
	}
	asked := c.Statuses
	c.Statuses = queue.StatusSet(0).With(queue.Error).With(queue.NewItem)
	if asked.Selects(queue.Accepted) {
		c.Statuses = c.Statuses.With(queue.Accepted)
	}
}
