package pane

import (
	"github.com/indexq/indexq/sim/diff"
	"github.com/indexq/indexq/sim/script"
)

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
func (PersonChosen) event()     {}
func (DiffReported) event()     {}
func (Simulate) event()         {}
