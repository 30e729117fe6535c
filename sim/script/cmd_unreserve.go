package script

import "github.com/indexq/indexq/engine"

var unreserveVerb = &verb{
	name:    "unreserve",
	options: []option{queueOption},
	help:    "End the reservation of every item that has a label.",
	parse:   func(a *args) action { return calling(engine.Call{Op: engine.OpUnreserve, Queue: a.option("queue")}) },
	op:      engine.OpUnreserve,
	format:  func(c engine.Call) []string { return []string{formatOption("queue", c.Queue)} },
}
