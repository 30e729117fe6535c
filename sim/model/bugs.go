package model

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
)

// bug is a mistake that is planted between a connector and the world, so that the connectors themselves stay
// models of how to do it right. Each hook is optional.
type bug struct {
	// strategies lists those that make the calls in which the mistake lies.
	strategies []Strategy
	// listing changes what a traversal is told of the repository.
	listing func(s *Sim, documents []document) []document
	// fetch replaces the reading of one document.
	fetch func(s *Sim, id string) (document, fetchResult)
	// call changes a call before it is sent.
	call func(s *Sim, c *queue.Call)
	// skip selects calls that are never sent.
	skip func(c queue.Call) bool
	// checkpoint changes what is saved after a traversal.
	checkpoint func(saved *checkpoint)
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
	doctor.MassSweep:         {strategies: sweeping, listing: stopListingEarly},
	doctor.WrongSweep:        {strategies: sweeping, call: sweepTheFilledLabel},
	doctor.NeverSwept:        {strategies: sweeping, call: alwaysFillA, checkpoint: forgetLabel},
	doctor.DroppedLabel:      {strategies: sweeping, call: dropLabel},
	doctor.SweptContainer:    {strategies: sweeping, listing: leaveOutFolders},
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
	doctor.FlappingItem:      {strategies: sweeping, listing: skipPartOfListing},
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
