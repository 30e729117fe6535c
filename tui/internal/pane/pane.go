// Package pane is the contract between the workbench and its panes.
//
// A pane owns its state, its keys and its view. It is handed a Context, which it only reads, and asks for everything
// else by returning a Msg. It never waits for the store on the main loop: what it shows comes from a Reading or a Job.
package pane

import (
	"context"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/harness"
)

// Pane is one tab of the workbench.
type Pane interface {
	// Actions lists the pane's keys. The help calls it with an empty Context too.
	Actions(Context) []Action
	// View returns exactly Height lines of exactly Width cells.
	View(Context) []string
	// Explain fills the panel at the bottom while there is no result to show. With no lines, the pane gets that room.
	Explain(Context) Explanation
}

// Reader is a pane that shows what is in the store. It is read after every key, and whenever the store has changed.
type Reader interface {
	// Read copies what it needs of the pane, because the Reading runs off the main loop.
	Read(Context) Reading
}

// Listener is a pane that reacts to events, whether it is in front or not.
type Listener interface {
	Update(Context, Event) Msg
}

// Player is a pane that can play by itself. A script waits for it.
type Player interface {
	Playing() bool
}

// Animated is a pane that takes some ticks to show a change. A script waits for it too.
type Animated interface {
	Moving() bool
}

// IDLister is a pane whose ids the command prompt can complete.
type IDLister interface {
	VisibleIDs() []string
}

// Optional is a pane whose tab shows only while it can have something in it. Its digit and its name always work.
type Optional interface {
	Available(Context) bool
}

// Badged is a pane with something to add to its tab.
type Badged interface {
	Badge(Context) string
}

// Context is what a pane may know.
type Context struct {
	App           *app.App
	Source        string
	Width, Height int
	InFront       bool
	Now           Moment
	// RewoundTo is the call after which the tables are shown, or nil for the present.
	RewoundTo *uint64
	// HighlightAfter marks the rows that were changed by a later call.
	HighlightAfter uint64
	Diagnosis      Diagnosis
	// Simulated says that App belongs to a simulation.
	Simulated bool
	// Motion lets a pane take some ticks to show a change. Presenting hides what only a user at the keys needs.
	Motion, Presenting bool
	// URL is where the API is served, if it is.
	URL  string
	Seed uint64
	// Connector is the command that was given after --, or nil.
	Connector *harness.Connector
	// Status is what that connector is doing, and InStory says that App belongs to its Story.
	Status  harness.Status
	InStory bool
}

// Moment is what the last reading found of the store as a whole.
type Moment struct {
	Time           queue.Time
	ManualClock    bool
	Oldest, Newest uint64 // calls in the journal
	Sources        []string
	Labels         []engine.Counts
}

// LabelNames lists the labels of the data source on screen.
func (m Moment) LabelNames() []string {
	names := make([]string, len(m.Labels))
	for i, label := range m.Labels {
		names[i] = label.Queue
	}
	return names
}

// Diagnosis is the doctor's last word.
type Diagnosis struct {
	doctor.Verdict
	// Ready is false until the doctor has answered once. The empty verdict must not pass for an all-clear.
	Ready bool
	// UpTo is the newest call that the verdict surely covers.
	UpTo uint64
}

// Explanation is what the panel at the bottom says. Its texts are safe to print.
type Explanation struct {
	Title string
	Lines []string
	// Warnings follow the Lines, and say which guess of ours decided the result.
	Warnings []string
	Rules    []queue.Rule
	Bad      bool
	// Pinned keeps a connector's calls from taking its place.
	Pinned bool
}

// NoExplanation is for a pane that needs the room of the panel.
var NoExplanation = Explanation{Pinned: true}

// Reading runs off the main loop, and reads only what the screen will show. It may be cancelled, and then what it
// returns is dropped.
type Reading func(*Snapshot) (Apply, error)

// Snapshot is one consistent view of the store, rewound if the screen is.
type Snapshot struct {
	*engine.View
	Ctx      context.Context
	Source   string
	Progress func(string)
	skipped  int
}

// Skip counts a row that a filter turned down, and reports whether to go on.
func (s *Snapshot) Skip() bool {
	s.skipped++
	if s.skipped%5000 == 0 {
		s.Progress("filtering: " + text.Number(s.skipped) + " read")
	}
	return s.Ctx.Err() == nil
}

// Look returns a Query that reads the store as the screen shows it, rewound or not.
func (c Context) Look(read func(context.Context, *engine.View) (Msg, error)) Query {
	return func(ctx context.Context) (msg Msg, err error) {
		err = c.App.Engine.Look(func(v *engine.View) (err error) {
			if c.RewoundTo != nil {
				v, err = v.Rewind(ctx, *c.RewoundTo)
			}
			if err == nil {
				msg, err = read(ctx, v)
			}
			return err
		})
		return msg, err
	}
}
