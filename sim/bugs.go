package sim

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/sim/traverse"
)

// A bug is planted between a connector and the world, so that the connectors
// themselves stay models of how to do it right.

// canMake reports whether the strategy makes the calls in which a mistake lies.
func (s Strategy) canMake(m doctor.Mistake) bool {
	switch m {
	case doctor.MassSweep, doctor.WrongSweep, doctor.NeverSwept, doctor.DroppedLabel, doctor.SweptContainer:
		return s == AB || s == Full
	case doctor.HashChurn:
		return s == AB
	case doctor.LeakedReservation, doctor.LostUpdate, doctor.LostPayload, doctor.AcceptedUnindexed, doctor.Starved:
		return s != Full
	}
	return true
}

// unlucky picks a third of the files for the bugs that hit only some.
func unlucky(id string) bool {
	return strings.Contains(id, "doc-") && strings.ContainsAny(id[len(id)-1:], "369")
}

func (s *Sim) bugInListing(documents []document, whole bool) ([]document, bool) {
	switch {
	case s.traversals == 0:
	case s.config.Bug == doctor.MassSweep && s.traversals%3 == 1:
		return documents[:len(documents)/5], true
	case s.config.Bug == doctor.SweptContainer && s.traversals%3 == 1:
		return slices.DeleteFunc(documents, func(d document) bool { return d.folder && d.id != root }), whole
	}
	return documents, whole
}

func (s *Sim) bugInFetch(d document) (fails bool) {
	return s.config.Bug == doctor.PoisonItem && unlucky(d.id)
}

func (s *Sim) bugInCheckpoint(saved *checkpoint) {
	if s.config.Bug == doctor.NeverSwept {
		saved.label = "A"
	}
}

// bugInCall spoils a call, or returns false to leave it out.
func (s *Sim) bugInCall(w *worker, c *engine.Call) (made bool) {
	index := c.Op == engine.OpIndex
	switch bug := s.config.Bug; {
	case bug == doctor.WrongSweep && c.Op == engine.OpSweep:
		c.Queue = traverse.Other(c.Queue)
	case bug == doctor.NeverSwept && c.Queue == "B" && c.Op != engine.OpSweep:
		c.Queue = "A"
	case bug == doctor.DroppedLabel && index && unlucky(c.ID) && (s.traversals > 0 || s.config.Strategy == AB):
		c.Queue = ""
	case bug == doctor.HashChurn && index:
		c.Hashes.Content = "md5:" + c.Hashes.Content
	case bug == doctor.LeakedReservation:
		return c.Op != engine.OpUnreserve && (!index || !unlucky(c.ID))
	case bug == doctor.StaleVersion:
		c.Version = strings.TrimLeft(c.Version, "0")
	case bug == doctor.LostUpdate && index && unlucky(c.ID) && !s.calm():
		s.overtake(w, *c)
	case bug == doctor.LostPayload && index:
		c.Payload = ""
	case bug == doctor.AcceptedUnindexed && index && unlucky(c.ID):
		*c = engine.Call{Op: engine.OpPush, ID: c.ID, Queue: c.Queue, Type: engine.PushNotModified}
	case bug == doctor.Starved && c.Op == engine.OpPoll:
		asked := c.Statuses
		c.Statuses = engine.StatusSet(0).With(engine.Error).With(engine.NewItem)
		if asked.Selects(engine.Accepted) {
			c.Statuses = c.Statuses.With(engine.Accepted)
		}
	}
	return true
}

// overtake edits a document that a worker is about to index, and pushes the
// change at once, as a listener for notifications would.
func (s *Sim) overtake(w *worker, index engine.Call) {
	d, exists := s.repository.documents[index.ID]
	if !exists || d.revision > 2 {
		return
	}
	s.repository.put(d)
	push := engine.Call{Op: engine.OpPush, ID: d.id, Queue: index.Queue, Type: engine.PushModified}
	if s.config.Strategy == AB {
		push.Type, push.Hashes.Content = engine.PushUnspecified, s.repository.documents[d.id].hash()
	}
	s.apply(w, push)
}
