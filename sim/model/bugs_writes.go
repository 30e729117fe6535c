package model

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
)

// The bugs in which writes go missing, or ids and documents go wrong.

// oversizedHash is one character over the limit, so the service refuses the call. The worker does not look.
var oversizedHash = strings.Repeat("0", 2049)

func sendOversizedIndex(_ *Sim, c *queue.Call) {
	if indexesAffected(c) {
		c.Hashes.Metadata = oversizedHash
	}
}

// sendOversizedOnce has a few files refused in the second traversal, which sweeps all the same.
func sendOversizedOnce(s *Sim, c *queue.Call) {
	if s.traversals == 1 && rarelyAffected(c.ID) && (c.Op == queue.OpPush || c.Op == queue.OpIndex) {
		c.Hashes.Metadata = oversizedHash
	}
}

// skipPartOfListing loses too few files for a mass sweep, as paging by offset does.
func skipPartOfListing(s *Sim, documents []document) []document {
	if s.inBadTraversal() {
		return slices.DeleteFunc(documents, func(d document) bool { return rarelyAffected(d.id) })
	}
	return documents
}

func sweeps(c queue.Call) bool { return c.Op == queue.OpSweep }

// extendHash changes the hash of a push or an index call that has one.
func extendHash(c *queue.Call, suffix string) {
	if c.Hashes.Content != "" {
		c.Hashes.Content += suffix
	}
}

func hashTheTime(s *Sim, c *queue.Call) { extendHash(c, fmt.Sprint("@traversal-", s.traversals)) }

// collidingSite stands for two sites that have files with the same paths, and an id that leaves out the site.
// Which one is met last changes from one traversal to the next.
func (s *Sim) collidingSite() string { return [...]string{"east", "west"}[s.traversals%2] }

func hashCollidingFile(s *Sim, c *queue.Call) {
	if affected(c.ID) {
		extendHash(c, "@"+s.collidingSite())
	}
}

func readCollidingFile(s *Sim, id string) (document, fetchResult) {
	d, result := s.repository.fetch(id)
	if affected(id) {
		d.site = s.collidingSite()
	}
	return d, result
}

const shortcutSuffix = ".shortcut"

// listShortcuts takes a shortcut to a file for a document of its own.
func listShortcuts(_ *Sim, documents []document) (all []document) {
	for _, d := range documents {
		all = append(all, d)
		if affected(d.id) {
			d.id += shortcutSuffix
			all = append(all, d)
		}
	}
	return all
}

func followShortcut(s *Sim, id string) (document, fetchResult) {
	d, result := s.repository.fetch(strings.TrimSuffix(id, shortcutSuffix))
	d.id = id
	return d, result
}

// extractorBroken stands for an upgrade after the first traversal, which also changes every hash.
func (s *Sim) extractorBroken() bool { return s.traversals > 0 }

func hashAfterUpgrade(s *Sim, c *queue.Call) {
	if s.extractorBroken() {
		extendHash(c, "@v2")
	}
}

func extractNothing(s *Sim, id string) (document, fetchResult) {
	d, result := s.repository.fetch(id)
	d.empty = s.extractorBroken()
	return d, result
}

// requeueAgainAndAgain gives way in the end, or the connector would never get an empty poll.
func requeueAgainAndAgain(s *Sim, c *queue.Call) {
	const attempts = 15
	if c.Op == queue.OpIndex && rarelyAffected(c.ID) && s.requeues[c.ID] < attempts {
		s.requeues[c.ID]++
		*c = queue.Call{Op: queue.OpPush, ID: c.ID, Queue: c.Queue, Type: queue.PushRequeue}
	}
}

// briefUnavailability refuses index calls often enough for each worker to repeat one many times.
func briefUnavailability(c Config) faults.Fault {
	indexes := func(c *queue.Call) bool { return c.Op == queue.OpIndex }
	return faults.Fault{Kind: faults.Status503, Select: indexes, Times: 15 * c.Workers}
}

func sweepOutlastingTheInterval(c Config) faults.Fault {
	return faults.Fault{Kind: faults.SlowSweep, For: c.Interval + time.Hour}
}

// runSecondInstance indexes another site's file under the label that is about to be swept.
func runSecondInstance(s *Sim, c *queue.Call) {
	if c.Op == queue.OpSweep {
		id := fmt.Sprint("/other-site/page-", s.traversals)
		s.apply(queue.Call{Op: queue.OpIndex, Connector: "second-instance", ID: id, Queue: c.Queue, AutoVersion: true})
	}
}
