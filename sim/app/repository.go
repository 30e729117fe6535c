package app

import (
	"cmp"
	"context"

	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/traverse"
)

// Repository returns what a traversal walks: the folder if there is one, or else the sample as it is now.
func (a *App) Repository() repo.Repository {
	if a.Folder != nil {
		return a.Folder
	}
	return a.Sample()
}

// PendingChanges compares the repository with what a data source has indexed, and changes nothing.
// It lists a folder each time, but reads a file again only if its size or modification time has changed.
func (a *App) PendingChanges(ctx context.Context, source string) (traverse.Changes, error) {
	repository := a.Repository()
	if a.Folder != nil {
		repository = a.hashes.Of(*a.Folder)
	}
	return traverse.PendingChanges(ctx, a.Engine, repository, source)
}

// CallRange holds the numbers of consecutive calls. Both ends are included.
type CallRange struct{ First, Last uint64 }

// SampleCalls returns the calls that filled the store with the sample, or the zero CallRange.
func (a *App) SampleCalls() CallRange { return *cmp.Or(a.sampleCalls.Load(), &CallRange{}) }

// SetSampleCalls notes which calls filled the store with the sample.
func (a *App) SetSampleCalls(calls CallRange) { a.sampleCalls.Store(&calls) }
