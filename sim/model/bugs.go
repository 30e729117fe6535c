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
	// listing changes what a traversal is told of the repository.
	listing func(s *Sim, documents []document) []document
	// fetch changes a document that has been read.
	fetch func(s *Sim, d *document)
	// call changes a call before it is sent.
	call func(s *Sim, c *queue.Call)
	// skip selects calls that are never sent.
	skip func(c queue.Call) bool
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

var bugs = map[doctor.Mistake]bug{
	doctor.MassSweep:         {strategies: sweeping, listing: inBadTraversals(pastTheFirstFifth)},
	doctor.WrongSweep:        {strategies: sweeping, call: sweepTheFilledLabel},
	doctor.NeverSwept:        {strategies: sweeping, call: alwaysFillA, forgetsLabel: true},
	doctor.DroppedLabel:      {strategies: sweeping, call: dropLabel},
	doctor.SweptContainer:    {strategies: sweeping, listing: inBadTraversals(isSubfolder)},
	doctor.HashChurn:         {strategies: []Strategy{AB}, call: indexAnotherHash},
	doctor.LeakedReservation: {strategies: polling, skip: answersOrReleases},
	doctor.PoisonItem:        {strategies: anyStrategy, fetch: failToRead},
	doctor.StaleVersion:      {strategies: anyStrategy, call: dropVersionPadding},
	doctor.LostUpdate:        {strategies: polling, call: editBeforeIndex},
	doctor.LostPayload:       {strategies: polling, call: dropPayload},
	doctor.AcceptedUnindexed: {strategies: polling, call: answerNotModified},
	doctor.Starved:           {strategies: polling, call: neverPollModified},

	doctor.RefusedWrite:      {strategies: anyStrategy, call: sendOversizedIndex},
	doctor.SweptAfterError:   {strategies: sweeping, call: sendOversizedOnce},
	doctor.FlappingItem:      {strategies: sweeping, listing: inBadTraversals(betweenPages)},
	doctor.ForgottenItems:    {strategies: sweeping, skip: sweeps},
	doctor.UnstableHash:      {strategies: []Strategy{AB}, call: hashTheTime},
	doctor.IDCollision:       {strategies: sweeping, call: hashCollidingFile, fetch: readCollidingFile},
	doctor.DuplicateDocument: {strategies: []Strategy{AB, Full, List}, listing: listShortcuts, fetch: followShortcut},
	doctor.EmptiedContent:    {strategies: sweeping, call: hashAfterUpgrade, fetch: extractNothing},
	doctor.EndlessRequeue:    {strategies: polling, call: requeueAgainAndAgain},
	doctor.NoBackoff:         {strategies: anyStrategy, fault: briefUnavailability, neverWaits: true},
	doctor.UnawaitedSweep:    {strategies: sweeping, fault: sweepOutlastingTheInterval, neverWaits: true},
	doctor.SharedLabel:       {strategies: sweeping, call: runSecondInstance},
}

// Bugs lists the mistakes that Config.Bug can plant.
func Bugs() []doctor.Mistake {
	return slices.DeleteFunc(doctor.Mistakes(), func(m doctor.Mistake) bool { return !AB.canMake(m) })
}

func (s Strategy) canMake(m doctor.Mistake) bool { return slices.Contains(bugs[m].strategies, s) }

// affected picks three files in ten for the bugs that hit only some.
func affected(id string) bool {
	return strings.Contains(id, "doc-") && strings.ContainsAny(id[len(id)-1:], "369")
}

// rarelyAffected picks one file in ten.
func rarelyAffected(id string) bool { return affected(id) && strings.HasSuffix(id, "3") }

func indexesAffected(c *queue.Call) bool { return c.Op == queue.OpIndex && affected(c.ID) }

// The bugs in how a connector uses labels, reservations and statuses.

// inBadTraversals loses some documents in every third listing, from the second on.
func inBadTraversals(isLost func(d document, position, count int) bool) func(*Sim, []document) []document {
	return func(s *Sim, documents []document) (listed []document) {
		for i, d := range documents {
			if s.report.Traversals%3 != 1 || !isLost(d, i, len(documents)) {
				listed = append(listed, d)
			}
		}
		return listed
	}
}

func pastTheFirstFifth(_ document, position, count int) bool { return position >= count/5 }

func isSubfolder(d document, _, _ int) bool { return d.Folder && d.id != root }

// betweenPages loses too few files for a mass sweep, as paging by offset does.
func betweenPages(d document, _, _ int) bool { return rarelyAffected(d.id) }

func sweepTheFilledLabel(_ *Sim, c *queue.Call) {
	if c.Op == queue.OpSweep {
		c.Queue = traverse.Other(c.Queue)
	}
}

// alwaysFillA keeps the incremental passes of a connector that has forgotten its label under the same one.
func alwaysFillA(_ *Sim, c *queue.Call) {
	if c.Queue != "" && c.Op != queue.OpSweep {
		c.Queue = firstLabel
	}
}

// dropLabel spares the first traversal of the full strategy, which has not given the items a label yet.
func dropLabel(s *Sim, c *queue.Call) {
	if indexesAffected(c) && (s.report.Traversals > 0 || s.config.Strategy == AB) {
		c.Queue = ""
	}
}

func indexAnotherHash(_ *Sim, c *queue.Call) {
	if c.Op == queue.OpIndex {
		c.Hashes.Content = "md5:" + c.Hashes.Content
	}
}

func answersOrReleases(c queue.Call) bool { return indexesAffected(&c) || c.Op == queue.OpUnreserve }

func failToRead(_ *Sim, d *document) { d.Unreadable = !d.gone && affected(d.id) }

func dropVersionPadding(_ *Sim, c *queue.Call) { c.Version = strings.TrimLeft(c.Version, "0") }

// editBeforeIndex edits a document that a worker is about to index, and pushes the change at once, as a listener
// for notifications would.
func editBeforeIndex(s *Sim, c *queue.Call) {
	d := s.repository.get(c.ID)
	if !indexesAffected(c) || s.troubleOver() || d.gone || d.Revision > 2 {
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
	if s.report.Traversals == 1 && rarelyAffected(c.ID) && (c.Op == queue.OpPush || c.Op == queue.OpIndex) {
		c.Hashes.Metadata = oversizedHash
	}
}

func sweeps(c queue.Call) bool { return c.Op == queue.OpSweep }

// extendHash changes the hash of a push or an index call that has one.
func extendHash(c *queue.Call, suffix string) {
	if c.Hashes.Content != "" {
		c.Hashes.Content += suffix
	}
}

func hashTheTime(s *Sim, c *queue.Call) {
	extendHash(c, fmt.Sprint("@traversal-", s.report.Traversals))
}

// collidingSite stands for two sites that have files with the same paths, and an id that leaves out the site.
// Which one is met last changes from one traversal to the next.
func (s *Sim) collidingSite() string { return [...]string{"east", "west"}[s.report.Traversals%2] }

func hashCollidingFile(s *Sim, c *queue.Call) {
	if affected(c.ID) {
		extendHash(c, "@"+s.collidingSite())
	}
}

func readCollidingFile(s *Sim, d *document) {
	if affected(d.id) {
		d.site = s.collidingSite()
	}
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

func followShortcut(s *Sim, d *document) {
	target := s.repository.get(strings.TrimSuffix(d.id, shortcutSuffix))
	d.Document, d.gone = target.Document, target.gone
}

// extractorBroken stands for an upgrade after the first traversal, which also changes every hash.
func (s *Sim) extractorBroken() bool { return s.report.Traversals > 0 }

func hashAfterUpgrade(s *Sim, c *queue.Call) {
	if s.extractorBroken() {
		extendHash(c, "@v2")
	}
}

func extractNothing(s *Sim, d *document) {
	if s.extractorBroken() {
		d.Text = ""
	}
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
		id := fmt.Sprint("/other-site/page-", s.report.Traversals)
		s.apply(queue.Call{Op: queue.OpIndex, Connector: "second-instance", ID: id, Queue: c.Queue, AutoVersion: true})
	}
}
