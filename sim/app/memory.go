package app

import (
	"maps"

	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/traverse"
)

// Memory is the state that is kept outside the store: the sample repository and the traversals under way.
// It is never changed in place, so undo can keep an old one and restore it.
type Memory struct {
	sample     repo.Tree
	traversals map[string]traverse.State // by data source
}

// Memory returns the current state. Two calls return the same pointer if nothing changed between them.
func (a *App) Memory() *Memory { return a.memory.Load() }

// RestoreMemory goes back to a state that Memory returned.
func (a *App) RestoreMemory(m *Memory) { a.memory.Store(m) }

// ResetMemory restores the original sample repository and forgets every traversal.
func (a *App) ResetMemory() {
	a.memory.Store(&Memory{sample: repo.NewSample(), traversals: map[string]traverse.State{}})
}

// UpdateMemory runs update while no other update runs. Readers do not wait for it.
func (a *App) UpdateMemory(update func() error) error {
	a.updating.Lock()
	defer a.updating.Unlock()
	return update()
}

// Sample returns the sample repository as it is now.
func (a *App) Sample() repo.Tree { return a.Memory().sample }

// SetSample replaces the sample repository. Call it inside UpdateMemory.
func (a *App) SetSample(sample repo.Tree) {
	next := *a.Memory()
	next.sample = sample
	a.memory.Store(&next)
}

// Traversal returns how far the traversal of a data source has come.
func (a *App) Traversal(source string) traverse.State { return a.Memory().traversals[source] }

// SetTraversal records how far the traversal of a data source has come. Call it inside UpdateMemory.
func (a *App) SetTraversal(source string, state traverse.State) {
	next := *a.Memory()
	next.traversals = maps.Clone(next.traversals)
	next.traversals[source] = state
	a.memory.Store(&next)
}
