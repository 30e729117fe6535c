// Package panes holds a store on screen, which is a Workspace, and its panes.
//
// All of it belongs to the main loop, and never waits for the store there: what a pane shows comes from a reading or
// from a Job.
package panes

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/ui"
)

// Screen is what all workspaces share.
type Screen struct {
	Work *jobs.Scheduler
	// Current is the workspace on screen, and Own the user's, to which leaving leads in the end.
	Current, Own *Workspace
	Dialog       dialog.Dialog // nil unless one is open
	// Prompt opens the command prompt with a text in it.
	Prompt   func(start string)
	Terminal io.Writer
	// Width and Height are the room that the rest of the screen leaves to the pane in front.
	Width, Height int

	Seed     uint64 // that the simulator offers
	MotionOn bool   // lets a pane take some ticks to show a change
	// Status is what the attached connector is doing, if there is one.
	Status harness.Status

	Quitting bool
	Failure  error
}

// Workspace is a store with its panes. A lesson, a simulation and the story of a failure each have one of their own,
// and leave the user's alone.
type Workspace struct {
	*Screen
	App     *app.App
	Session *script.Session // for jobs only
	// URL is where the API for this store is served, if it is. Connector is the command that was given after --, for
	// the stores that it calls.
	URL       string
	Connector *harness.Connector
	// ServerHint, if set, returns advice for a connector that polls for ever.
	ServerHint func() string

	// Parent is where leaving leads, and Close closes the store then.
	Parent                       *Workspace
	Close                        func() error
	left                         bool
	Simulated, InStory, InLesson bool
	// Presenting hides what only a user at the keys needs.
	Presenting bool

	Source string
	// SourceChosen stops the screen from following a connector to its data source.
	SourceChosen bool
	// RewoundTo is the call after which the tables are shown, or nil for the present.
	RewoundTo *uint64
	// highlightAfter marks the rows that were changed by a later call.
	highlightAfter uint64
	// CommandsRun counts what the user has run here, as opposed to a lesson.
	CommandsRun int

	Now           Moment
	readingFailed bool
	Diagnosis     Diagnosis
	Panel         Panel

	Front     Tab
	queues    queues
	traversal traversal
	calls     calls
	findings  findings
	simulator simulator
	readers   readers
	search    searchResults
	runs      runs
	diff      differences
}

// NewWorkspace returns one that is not on screen yet.
func (s *Screen) NewWorkspace(a *app.App) *Workspace {
	w := &Workspace{Screen: s, App: a, Source: script.FirstSource}
	if a != nil { // the help lists the keys of a workspace without a store
		w.Session, w.highlightAfter = script.NewSession(a), a.Engine.Seq()
		w.ResetPanel()
	}
	w.traversal.speed = usualTraversalSpeed
	w.simulator.choices = &choices{speed: usualSimulatorSpeed}
	w.adoptPanes()
	return w
}

// Enter puts a workspace on screen, over the current one.
func (s *Screen) Enter(w *Workspace) { w.Parent, s.Current = s.Current, w }

// Leave ends the lesson, the simulation or the story on screen.
func (s *Screen) Leave() {
	w := s.Current
	w.left, s.Current = true, w.Parent
	s.Current.Panel.Clear()
	s.Current.Start(jobs.Short, func(context.Context) (func(), error) { return nil, w.Close() })
}

// LeaveSimulation ends the one on screen, if any.
func (s *Screen) LeaveSimulation() {
	if s.Current.Simulated {
		s.Leave()
	}
}

// LeaveAll returns to the user's own workspace.
func (s *Screen) LeaveAll() {
	for s.Current != s.Own {
		s.Leave()
	}
}

// Job runs off the main loop. Unless it fails, what it returns then runs on the main loop, and may change the screen.
type Job func(context.Context) (apply func(), err error)

// Start runs a job when its turn has come.
func (w *Workspace) Start(kind jobs.Kind, job Job) {
	w.Work.Add(kind, func(ctx context.Context) jobs.Done {
		apply, err := job(ctx)
		return func() { w.finish(apply, err) }
	})
}

func (w *Workspace) finish(apply func(), err error) {
	switch refusal, refused := errors.AsType[*queue.Refusal](err); {
	case w.left, err == nil && apply == nil:
	case err == nil:
		apply()
	case w.Work.Ctx.Err() != nil:
		w.Quitting = true
	case refused:
		w.Tell("Not possible", refusal.Message+".")
	case errors.Is(err, context.Canceled):
		w.Tell("Cancelled", "The work was cancelled.")
	default:
		w.Failure = err
	}
}

// lookAfter reads the store as it was after a call, or for nil as it is. A view keeps its first error, which is
// returned here, so what reads for the screen need not check each read.
func (w *Workspace) lookAfter(ctx context.Context, call *uint64, read func(shown, present *engine.View) error) error {
	return w.App.Engine.Look(func(present *engine.View) (err error) {
		shown := present
		if call != nil {
			if shown, err = present.Rewind(ctx, *call); err != nil {
				return err
			}
		}
		return read(shown, present)
	})
}

// look starts a Job that is given the view of lookAfter.
func (w *Workspace) look(kind jobs.Kind, after *uint64, job func(context.Context, *engine.View) (func(), error)) {
	w.Start(kind, func(ctx context.Context) (apply func(), err error) {
		err = w.lookAfter(ctx, after, func(v, _ *engine.View) (err error) {
			apply, err = job(ctx, v)
			return err
		})
		return apply, err
	})
}

// pace keeps work that is repeated beside the screen from taking all of the machine.
type pace struct {
	Running   bool
	restUntil int // in ticks
}

// repeat starts a background job unless the last is running or resting. It rests for a multiple of what it took.
func (w *Workspace) repeat(p *pace, restFactor int, job Job) {
	startedAt := w.Work.Ticks
	if p.Running || startedAt < p.restUntil {
		return
	}
	p.Running = true
	w.Start(jobs.Background, func(ctx context.Context) (func(), error) {
		apply, err := job(ctx)
		return func() {
			*p = pace{restUntil: w.Work.Ticks + restFactor*(w.Work.Ticks-startedAt)}
			apply()
		}, err
	})
}

// Page shows paragraphs, which are safe to print, in a pager.
func (w *Workspace) Page(title string, paragraphs []string) {
	w.Dialog = dialog.NewPager(title, w.Copy, dialog.Section{Paragraphs: paragraphs})
}

// PageFromStore is Page for what is read from the store as it was after a call, or for nil as it is.
func (w *Workspace) PageFromStore(title string, after *uint64, read func(*engine.View) []string) {
	w.look(jobs.Query, after, func(_ context.Context, v *engine.View) (func(), error) {
		paragraphs := read(v)
		return func() { w.Page(title, paragraphs) }, nil
	})
}

// Copy uses OSC 52, which also works over ssh. A terminal does not say whether it obeyed.
func (w *Workspace) Copy(what, text string) {
	const shownWidth = 150
	w.Start(jobs.Short, func(context.Context) (func(), error) {
		_, err := io.WriteString(w.Terminal, ansi.SetSystemClipboard(text))
		sent := describe.Tell("Copy", "Sent "+what+" to the terminal's clipboard:", text)
		sent.Lines[1] = ui.Truncate(sent.Lines[1], shownWidth)
		return func() { w.Explain(sent) }, err
	})
}

// SetSource shows another data source.
func (w *Workspace) SetSource(source string) {
	if source == w.Source {
		return
	}
	w.Source, w.SourceChosen = source, true
	w.queues = queues{order: w.queues.order}
	w.traversal = traversal{speed: w.traversal.speed, changes: w.traversal.changes}
	w.readers, w.search = readers{person: w.readers.person}, searchResults{}
	w.adoptPanes()
}

func (w *Workspace) rewind(seq uint64) {
	w.RewoundTo = &seq
	w.highlightAfter = max(seq, 1) - 1
	w.Panel = Panel{} // the reading explains the call
}

// RewindBy goes back by so many calls, or forward if that is negative.
func (w *Workspace) RewindBy(calls int) {
	at := *cmp.Or(w.RewoundTo, &w.Now.Newest)
	if target := uint64(max(int(at)-calls, int(w.Now.Oldest)-1, 0)); target <= w.Now.Newest {
		w.rewind(target)
	} else {
		w.ReturnToPresent()
	}
}

// ReturnToPresent ends a rewind.
func (w *Workspace) ReturnToPresent() {
	w.RewoundTo, w.highlightAfter = nil, w.Now.Newest
	w.Tell("The present", "The tables are live again.")
}

// Panel decides what the box at the bottom explains: the last result, a connector's newest call, or the pane in front.
type Panel struct {
	// Result is that of the user's last action, and followed a call that the user did not make. At most one is set.
	Result, followed *describe.Explanation
	// Welcome lasts until the panel first changes.
	Welcome bool
	// explainedSeq is the newest call that needs no explaining any more.
	explainedSeq uint64
	// keptUntil is the tick from which a connector's call may take the place of the Result.
	keptUntil int
}

// Clear gives the panel back to the pane.
func (p *Panel) Clear() { *p = Panel{explainedSeq: p.explainedSeq} }

// ResetPanel clears the panel, and counts all calls so far as explained.
func (w *Workspace) ResetPanel() { w.Panel = Panel{explainedSeq: w.App.Engine.Seq()} }

// Explain shows a result in the panel.
func (w *Workspace) Explain(e describe.Explanation) {
	const readingTime = 5 * TicksPerSecond
	w.Panel = Panel{Result: &e, explainedSeq: w.App.Engine.Seq(), keptUntil: w.Work.Ticks + readingTime}
}

// Tell is Explain for plain sentences.
func (w *Workspace) Tell(title string, sentences ...string) {
	w.Explain(describe.Tell(title, sentences...))
}

// Explanation is what the panel says. It has no lines if the pane takes the panel's room.
func (w *Workspace) Explanation() describe.Explanation {
	switch own := w.Pane().explanation(); {
	case w.Panel.Result != nil:
		return *w.Panel.Result
	case w.Panel.followed != nil && !own.Pinned:
		return *w.Panel.followed
	case w.Panel.Welcome && len(own.Lines) > 0:
		return describe.Explanation{Title: "Welcome", Lines: append(own.Lines, w.welcome())}
	default:
		return own
	}
}

// welcome names only keys that work on every pane.
func (w *Workspace) welcome() string {
	if w.URL != "" && w.Connector == nil {
		return "Point a connector at " + w.URL + " (indexq connect prints how). Press 3 for its calls, and 4 for " +
			"the mistakes that they reveal."
	}
	return "New here? " + ui.Accent.Bold(true).Render("Press M for the story in one minute") +
		", L for lessons, or ? for help."
}
