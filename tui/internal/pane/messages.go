package pane

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/script"
)

// Msg is a request to the workbench: one of the types in this file, an Explanation or a Dialog to show, an Event to
// pass on to all panes, or nil for nothing.
type Msg = tea.Msg

// The requests.
type (
	// Batch is several requests, in order.
	Batch []Msg
	// Run runs lines of the command language as one action. It asks first if they would remove items.
	Run []string
	// Prompt opens the command prompt with this text in it.
	Prompt string
	// Show brings the pane of this name to the front.
	Show string
	// Copy puts text on the clipboard.
	Copy struct{ What, Text string }
	// Rewind shows the tables as they were after this call.
	Rewind uint64
	// Highlight marks the rows that were changed after this call.
	Highlight uint64
	// ClearExplanation gives the panel at the bottom back to the pane.
	ClearExplanation struct{}
	// Refresh asks for a Reading, although the store has not changed.
	Refresh struct{}

	// Job runs off the main loop. Keys wait for it, so that they act on what it leaves on the screen.
	Job func(context.Context) (Msg, error)
	// Query is a Job that only reads the store, and so need not wait for a LongJob.
	Query Job
	// LongJob is a Job that may take seconds. Keys wait for it only a moment, and then work beside it.
	LongJob Job
	// BackgroundJob is a Job that nothing waits for. It must not change the store.
	BackgroundJob Job
	// Apply is how a Job changes its pane: it runs on the main loop.
	Apply func() Msg

	// EnterSimulation puts a simulation's store on screen in place of the user's. Owner, the pane that runs it, goes
	// along; the other panes start afresh.
	EnterSimulation struct {
		App   *app.App
		Close func() error
		Owner Pane
		// Command runs the same simulation in a script.
		Command string
	}
	// Leave ends the simulation or the lesson on screen.
	Leave struct{}
)

// Tell returns an Explanation of plain sentences.
func Tell(title string, sentences ...string) Explanation {
	e := Explanation{Title: text.Safe(title)}
	for _, sentence := range sentences {
		e.Lines = append(e.Lines, text.Safe(sentence))
	}
	return e
}

// Problem returns an Explanation of what went wrong.
func Problem(title string, err error) Explanation {
	explanation := Tell(title, err.Error())
	explanation.Bad = true
	return explanation
}

// Dialog lies over the bottom of the screen, and takes all keys until it is done.
type Dialog interface {
	Resize(DialogSize)
	Press(tea.KeyMsg) (msg Msg, done bool)
	// View returns a box, and then the screen's last line.
	View() []string
}

// DialogSize is the room for a dialog's box.
type DialogSize struct{ Width, MinHeight, MaxHeight int }

// Command builds a line from a verb and words, which it quotes.
func Command(verb string, words ...string) string {
	for _, word := range words {
		verb += " " + text.Word(word)
	}
	return verb
}

// Option returns " name=value" to add to a Command, or nothing if the value is empty.
func Option(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + "=" + text.Word(value)
}

// Event is news for every Listener.
type Event interface{ event() }

// TicksPerSecond is how often Tick comes. Whatever plays counts ticks, not time, so that its frames repeat.
const TicksPerSecond = 10

// The events.
type (
	// Tick comes only while things may play: not while a job runs, a dialog is open or the tables are rewound.
	Tick struct{ Count int }
	// Click goes only to the pane in front, and counts cells from its top left corner.
	Click struct{ X, Y int }
	// RevealItem asks for the cursor to be put on an item.
	RevealItem struct{ ID string }
	// RevealCall asks for the cursor to be put on a call.
	RevealCall struct{ Seq uint64 }
	// CommandFailed says that a command was refused.
	CommandFailed struct{}
	// SourceChanged says that another data source is on screen.
	SourceChanged struct{}
	// ReadingAbandoned says that a reading was cancelled or refused. A pane drops the filter that made it slow.
	ReadingAbandoned struct{}
	// StoreClosed says that the lesson or simulation that the pane was showing is over.
	StoreClosed struct{}
	// Simulate asks for a simulation to be played to its end, at a script's Speed.
	Simulate struct {
		Options script.Simulation
		Speed   float64
	}
	// RunStarted and RunEnded tell of the connector, on the store that is on screen.
	RunStarted struct{}
	RunEnded   struct{}
	// PersonChosen names the person whose access the user wants to see.
	PersonChosen string
	// DiffReported carries the result of a diff command, which saw the calls up to AsOf.
	DiffReported struct {
		Command string
		Report  *diff.Report
		AsOf    uint64
	}
)

func (Tick) event()             {}
func (Click) event()            {}
func (RevealItem) event()       {}
func (RevealCall) event()       {}
func (CommandFailed) event()    {}
func (SourceChanged) event()    {}
func (ReadingAbandoned) event() {}
func (StoreClosed) event()      {}
func (RunStarted) event()       {}
func (RunEnded) event()         {}
func (PersonChosen) event()     {}
func (DiffReported) event()     {}
func (Simulate) event()         {}
