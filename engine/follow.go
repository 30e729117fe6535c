package engine

import (
	"github.com/indexq/indexq/engine/internal/store"
	"github.com/indexq/indexq/engine/queue"
)

// Follower sees every call of an engine, however soon the journal drops it. Its methods run between calls, one at a
// time, and must make no call themselves. An error from either counts as a failure of the store.
type Follower interface {
	// Observe gets each entry once it is committed, refusals too. The entry is valid until Observe returns. look is
	// the engine's Look.
	Observe(entry *queue.Entry, look func(use func(*View) error) error) error
	// BeforeTrim comes before the entries below keepFrom go. v still holds them.
	BeforeTrim(v *View, keepFrom uint64) error
}

// Follow returns the engine's follower. If it has none yet, create makes it, while no call runs.
func (e *Engine) Follow(create func() Follower) Follower {
	return e.Store.Follow(func() store.Follower { return storeFollower{create()} }).(storeFollower).Follower
}

// storeFollower gives a Follower the engine's views in place of the store's.
type storeFollower struct{ Follower }

func (f storeFollower) Observe(entry *queue.Entry, look func(func(*store.View) error) error) error {
	return f.Follower.Observe(entry, func(use func(*View) error) error {
		return look(func(v *store.View) error { return use(&View{v}) })
	})
}

func (f storeFollower) BeforeTrim(v *store.View, keepFrom uint64) error {
	return f.Follower.BeforeTrim(&View{v}, keepFrom)
}
