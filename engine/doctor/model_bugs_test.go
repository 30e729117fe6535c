package doctor_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
)

var (
	traversing = []strategy{pushAndPoll, reindex}
	polling    = []strategy{pushAndPoll, recheck, graph, queuedFeed}
	indexing   = []strategy{reindex, pushAndPoll, feed, recheck}
)

func isVictim(c *queue.Call) bool { return c.ID == victim }

var bugsInTheQueue = []bug{
	{
		name:       "a listing that stops early",
		mistake:    doctor.MassSweep,
		strategies: traversing,
		sweeps:     true,
		skips:      func(c *connector, r request) bool { return c.round == 2 && r.id != "" && r.id != victim },
	},
	{
		name:       "labels swapped too early",
		mistake:    doctor.WrongSweep,
		strategies: traversing,
		sweeps:     true,
		alter: func(c *connector, r *request) {
			if r.op == queue.OpSweep {
				r.label = c.label()
			}
		},
	},
	{
		name:       "a label that is not saved",
		mistake:    doctor.NeverSwept,
		strategies: traversing,
		sweeps:     true,
		alter: func(c *connector, r *request) {
			r.label = c.labels[0]
			if r.op == queue.OpSweep {
				r.label = c.labels[1]
			}
		},
	},
	{
		name:       "index names no queue",
		mistake:    doctor.DroppedLabel,
		strategies: []strategy{pushAndPoll},
		sweeps:     true,
		alter:      onIndex(func(_ *connector, r *request) { r.label = "" }),
	},
	{
		name:       "a hash in capitals",
		mistake:    doctor.HashChurn,
		strategies: []strategy{pushAndPoll},
		alter:      onIndex(func(_ *connector, r *request) { r.hash = strings.ToUpper(r.hash) }),
	},
	{
		name:       "an exception in the worker",
		mistake:    doctor.LeakedReservation,
		strategies: polling,
		skips:      func(_ *connector, r request) bool { return r.op == queue.OpIndex && r.id == victim },
	},
	{
		name:       "a file that cannot be read",
		mistake:    doctor.PoisonItem,
		strategies: polling,
		alter:      answerVictim(cloudsearch.PushRepositoryError),
	},
	{
		name:       "a constant version",
		mistake:    doctor.StaleVersion,
		strategies: indexing,
		alter:      func(c *connector, r *request) { r.version = fmt.Sprint(9 - min(c.round, 1)) },
	},
	{
		name:       "the connector trusts its own records",
		mistake:    doctor.AcceptedUnindexed,
		strategies: polling,
		alter:      answerVictim(cloudsearch.PushNotModified),
	},
	{
		name:       "polls of another label",
		mistake:    doctor.Starved,
		strategies: polling,
		alter: func(_ *connector, r *request) {
			if r.op == queue.OpPoll {
				r.label = "elsewhere"
			}
		},
	},
}

var bugsInWrites = []bug{
	{
		name:       "a bad body",
		mistake:    doctor.RefusedWrite,
		strategies: indexing,
		alter:      func(_ *connector, r *request) { r.withoutACL = r.id == victim },
	},
	{
		name:            "an error that is ignored",
		mistake:         doctor.RefusedWrite,
		strategies:      indexing,
		ignoresRefusals: true,
		fault:           &faults.Fault{Kind: faults.Status429, Rate: 0.9},
	},
	{
		name:            "an error that is ignored",
		mistake:         doctor.SweptAfterError,
		strategies:      traversing,
		sweeps:          true,
		ignoresRefusals: true,
		fault:           &faults.Fault{Kind: faults.Status500, Select: isVictim, Times: 1},
	},
	{
		name:       "a payload that grows too large",
		mistake:    doctor.SweptAfterError,
		strategies: traversing,
		sweeps:     true,
		alter: func(c *connector, r *request) {
			if c.round == 3 && r.id == victim {
				r.payload = strings.Repeat("x", 20_000)
			}
		},
	},
	{
		name:       "a file that one listing misses",
		mistake:    doctor.FlappingItem,
		strategies: traversing,
		sweeps:     true,
		skips:      func(c *connector, r request) bool { return c.round == 2 && r.id == victim },
	},
	{
		name:       "no sweep",
		mistake:    doctor.ForgottenItems,
		strategies: traversing,
		sweeps:     true,
		skips:      func(_ *connector, r request) bool { return r.op == queue.OpSweep },
	},
	{
		name:       "no delete",
		mistake:    doctor.ForgottenItems,
		strategies: traversing,
		skips:      func(_ *connector, r request) bool { return r.op == queue.OpDelete },
	},
	{
		name:       "the time in the hash",
		mistake:    doctor.UnstableHash,
		strategies: []strategy{pushAndPoll},
		sweeps:     true,
		alter: func(c *connector, r *request) {
			if r.hash != "" {
				r.hash += fmt.Sprint(c.round)
			}
		},
	},
	{
		name:       "an id that is cut short",
		mistake:    doctor.IDCollision,
		strategies: []strategy{reindex},
		sweeps:     true,
		alter: func(_ *connector, r *request) {
			if r.id == otherVictim {
				r.id = victim
			}
		},
	},
	{
		name:       "the run in the id",
		mistake:    doctor.DuplicateDocument,
		strategies: []strategy{reindex},
		alter:      onIndex(func(c *connector, r *request) { r.id += fmt.Sprint("#", c.round) }),
	},
	{
		name:       "a converter that breaks",
		mistake:    doctor.EmptiedContent,
		strategies: []strategy{reindex},
		alter: func(c *connector, r *request) {
			if c.round > 1 {
				r.text = ""
			}
		},
	},
	{
		name:       "REQUEUE for an error",
		mistake:    doctor.EndlessRequeue,
		strategies: polling,
		alter:      answerVictim(cloudsearch.PushRequeue),
	},
	{
		name:       "no wait",
		mistake:    doctor.UnawaitedSweep,
		strategies: traversing,
		labels:     []string{"A", "B"},
		skips:      func(_ *connector, r request) bool { return r.op == queue.OpRequest },
		fault:      &faults.Fault{Kind: faults.SlowSweep, For: 100 * time.Hour},
	},
	{
		name:       "a second instance",
		mistake:    doctor.SharedLabel,
		strategies: traversing,
		sweeps:     true,
		skips:      func(c *connector, r request) bool { return c.round > 1 && r.id == victim },
		alter: func(_ *connector, r *request) {
			if r.id == victim {
				r.connector = "another"
			}
		},
	},
}
