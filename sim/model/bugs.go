package model

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/traverse"
)

// bug is a mistake that is planted between a connector and the world, so that the connectors themselves stay
// models of how to do it right. Each hook is optional.
type bug struct {
	// strategies lists those that make the calls in which the mistake lies.
	strategies []Strategy
	// when selects the calls that are changed before they are sent. Without change, they are never sent.
	when   func(c *queue.Call) bool
	change func(s *Sim, c *queue.Call)
	// loses selects what every third listing lacks, from the second on. place is the document's, among so many.
	loses func(d document, place, count int) bool
	// listsShortcuts takes a shortcut to a file for a document of its own.
	listsShortcuts bool
	// fetch changes a document that has been read.
	fetch func(s *Sim, d *document)
	// forgetsLabel makes each traversal fill the same label.
	forgetsLabel bool
	// neverWaits makes the connector go on at once, after a refusal and after a sweep that is not finished.
	neverWaits bool
	// fault is one that the service must have for the mistake to show.
	fault func(Config) faults.Fault
}

var (
	anyStrategy = Strategies()
	sweeping    = []Strategy{AB, Full}
	polling     = []Strategy{AB, List, Graph}
)

// affected picks three files in ten for the bugs that hit only some.
func affected(id string) bool {
	return strings.Contains(id, "doc-") && strings.ContainsAny(id[len(id)-1:], "369")
}

// rarelyAffected picks one file in ten.
func rarelyAffected(id string) bool { return affected(id) && strings.HasSuffix(id, "3") }

func sweeps(c *queue.Call) bool          { return c.Op == queue.OpSweep }
func polls(c *queue.Call) bool           { return c.Op == queue.OpPoll }
func indexes(c *queue.Call) bool         { return c.Op == queue.OpIndex }
func indexesAffected(c *queue.Call) bool { return indexes(c) && affected(c.ID) }
func hasHash(c *queue.Call) bool         { return c.Hashes.Content != "" }

// oversizedHash is one character over the limit, so the service refuses the call. The worker does not look.
var oversizedHash = strings.Repeat("0", 2049)

const shortcutSuffix = ".shortcut"

var bugs = map[doctor.Mistake]bug{
	doctor.MassSweep: {strategies: sweeping, loses: func(_ document, place, count int) bool { return place >= count/5 }},
	doctor.SweptContainer: {strategies: sweeping, loses: func(d document, _, _ int) bool {
		return d.Folder && d.id != root
	}},
	// This loses too few files for a mass sweep, as paging by offset does.
	doctor.FlappingItem: {strategies: sweeping, loses: func(d document, _, _ int) bool { return rarelyAffected(d.id) }},

	doctor.ForgottenItems: {strategies: sweeping, when: sweeps},
	doctor.LeakedReservation: {strategies: polling, when: func(c *queue.Call) bool {
		return indexesAffected(c) || c.Op == queue.OpUnreserve
	}},

	doctor.WrongSweep: {strategies: sweeping, when: sweeps, change: func(_ *Sim, c *queue.Call) {
		c.Queue = traverse.Other(c.Queue)
	}},
	// The passes between its traversals stay under the one label too.
	doctor.NeverSwept: {
		strategies: sweeping, forgetsLabel: true,
		when:   func(c *queue.Call) bool { return c.Queue != "" && !sweeps(c) },
		change: func(_ *Sim, c *queue.Call) { c.Queue = firstLabel },
	},
	doctor.DroppedLabel: {strategies: sweeping, when: indexesAffected, change: func(s *Sim, c *queue.Call) {
		if s.report.Traversals > 0 || s.config.Strategy == AB { // before that, full has given the items no label
			c.Queue = ""
		}
	}},
	// A second instance indexes another site's file under the label that is about to be swept.
	doctor.SharedLabel: {strategies: sweeping, when: sweeps, change: func(s *Sim, c *queue.Call) {
		id := fmt.Sprint("/other-site/page-", s.report.Traversals)
		s.apply(queue.Call{Op: queue.OpIndex, Connector: "second-instance", ID: id, Queue: c.Queue, AutoVersion: true})
	}},
	doctor.Starved: {strategies: polling, when: polls, change: func(_ *Sim, c *queue.Call) {
		asked := c.Statuses
		c.Statuses = queue.StatusSet(0).With(queue.Error).With(queue.NewItem)
		if asked.Selects(queue.Accepted) {
			c.Statuses = c.Statuses.With(queue.Accepted)
		}
	}},

	doctor.HashChurn: {strategies: []Strategy{AB}, when: indexes, change: func(_ *Sim, c *queue.Call) {
		c.Hashes.Content = "md5:" + c.Hashes.Content
	}},
	doctor.UnstableHash: {strategies: []Strategy{AB}, when: hasHash, change: func(s *Sim, c *queue.Call) {
		c.Hashes.Content += fmt.Sprint("@traversal-", s.report.Traversals)
	}},
	doctor.StaleVersion: {
		strategies: anyStrategy,
		when:       func(c *queue.Call) bool { return c.Version != "" },
		change:     func(_ *Sim, c *queue.Call) { c.Version = strings.TrimLeft(c.Version, "0") },
	},
	doctor.LostPayload: {strategies: polling, when: indexes, change: func(_ *Sim, c *queue.Call) { c.Payload = "" }},
	doctor.LostUpdate:  {strategies: polling, when: indexesAffected, change: editBeforeIndex},
	doctor.AcceptedUnindexed: {strategies: polling, when: indexesAffected, change: func(_ *Sim, c *queue.Call) {
		*c = queue.Call{Op: queue.OpPush, ID: c.ID, Queue: c.Queue, Type: queue.PushNotModified}
	}},
	doctor.EndlessRequeue: {strategies: polling, when: indexes, change: func(s *Sim, c *queue.Call) {
		const attempts = 15 // it gives way in the end, or the connector would never get an empty poll
		if rarelyAffected(c.ID) && s.requeues[c.ID] < attempts {
			s.requeues[c.ID]++
			*c = queue.Call{Op: queue.OpPush, ID: c.ID, Queue: c.Queue, Type: queue.PushRequeue}
		}
	}},
	doctor.RefusedWrite: {strategies: anyStrategy, when: indexesAffected, change: func(_ *Sim, c *queue.Call) {
		c.Hashes.Metadata = oversizedHash
	}},
	// A few files are refused in the second traversal, which sweeps all the same.
	doctor.SweptAfterError: {
		strategies: sweeping,
		when:       func(c *queue.Call) bool { return rarelyAffected(c.ID) && (c.Op == queue.OpPush || indexes(c)) },
		change: func(s *Sim, c *queue.Call) {
			if s.report.Traversals == 1 {
				c.Hashes.Metadata = oversizedHash
			}
		},
	},

	doctor.PoisonItem: {strategies: anyStrategy, fetch: func(_ *Sim, d *document) {
		d.Unreadable = !d.gone && affected(d.id)
	}},
	doctor.DuplicateDocument: {strategies: []Strategy{AB, Full, List}, listsShortcuts: true, fetch: followShortcut},
	doctor.IDCollision: {
		strategies: sweeping,
		when:       func(c *queue.Call) bool { return hasHash(c) && affected(c.ID) },
		change:     func(s *Sim, c *queue.Call) { c.Hashes.Content += "@" + s.collidingSite() },
		fetch: func(s *Sim, d *document) {
			if affected(d.id) {
				d.site = s.collidingSite()
			}
		},
	},
	// An upgrade after the first traversal breaks the extraction of text, and changes every hash.
	doctor.EmptiedContent: {
		strategies: sweeping, when: hasHash,
		change: func(s *Sim, c *queue.Call) {
			if s.report.Traversals > 0 {
				c.Hashes.Content += "@v2"
			}
		},
		fetch: func(s *Sim, d *document) {
			if s.report.Traversals > 0 {
				d.Text = ""
			}
		},
	},

	// Index calls are refused often enough for each worker to repeat one many times.
	doctor.NoBackoff: {strategies: anyStrategy, neverWaits: true, fault: func(c Config) faults.Fault {
		return faults.Fault{Kind: faults.Status503, Select: indexes, Times: 15 * c.Workers}
	}},
	doctor.UnawaitedSweep: {strategies: sweeping, neverWaits: true, fault: func(c Config) faults.Fault {
		return faults.Fault{Kind: faults.SlowSweep, For: c.Interval + time.Hour}
	}},
}

// Bugs lists the mistakes that Config.Bug can plant.
func Bugs() []doctor.Mistake {
	return slices.DeleteFunc(doctor.Mistakes(), func(m doctor.Mistake) bool { return !AB.canMake(m) })
}

func (s Strategy) canMake(m doctor.Mistake) bool { return slices.Contains(bugs[m].strategies, s) }

// asListed returns what a traversal with the bug is told of some documents.
func (s *Sim) asListed(documents []document) (listed []document) {
	isBad := s.bug.loses != nil && s.report.Traversals%3 == 1
	for place, d := range documents {
		if !isBad || !s.bug.loses(d, place, len(documents)) {
			listed = append(listed, d)
		}
		if s.bug.listsShortcuts && affected(d.id) {
			d.id += shortcutSuffix
			listed = append(listed, d)
		}
	}
	return listed
}

func followShortcut(s *Sim, d *document) {
	target := s.repository.get(strings.TrimSuffix(d.id, shortcutSuffix))
	d.Document, d.gone = target.Document, target.gone
}

// collidingSite stands for two sites that have files with the same paths, and an id that leaves out the site.
// Which one is met last changes from one traversal to the next.
func (s *Sim) collidingSite() string { return [...]string{"east", "west"}[s.report.Traversals%2] }

// editBeforeIndex edits a document that a worker is about to index, and pushes the change at once, as a listener
// for notifications would.
func editBeforeIndex(s *Sim, c *queue.Call) {
	d := s.repository.get(c.ID)
	if s.troubleOver() || d.gone || d.Revision > 2 {
		return
	}
	s.repository.put(d)
	push := queue.Call{Op: queue.OpPush, ID: d.id, Queue: c.Queue, Type: queue.PushModified}
	if s.config.Strategy == AB {
		push.Type = queue.PushUnspecified
		push.Hashes.Content = s.repository.get(d.id).hash()
	}
	s.apply(push)
}
