package script

import "github.com/indexq/indexq/engine"

var resetVerb = &verb{
	name: "reset",
	help: "Remove the items, checkpoints and schemas of all data sources, and all faults and breakpoints. " +
		"The findings and the list of calls start again. The clock and the settings stay.",
	parse:  func(*args) action { return reset },
	op:     engine.OpReset,
	format: func(engine.Call) []string { return nil },
}

// reset clears what is outside the store last, since the call may be cancelled.
func reset(x *execution) error {
	if err := x.call(engine.Call{Op: engine.OpReset}); err != nil {
		return err
	}
	clearFaults(x)
	x.app.Debugger.ClearBreakpoints()
	x.app.ResetMemory()
	return nil
}
