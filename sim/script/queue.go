package script

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

const hashOptions = "[hash=H] [metadata-hash=H] [data-hash=H] [payload=TEXT]"

func queueVerbs() []*verb {
	return []*verb{
		declare("push ID [queue=Q] [type=modified|not_modified|repository_error|requeue] "+hashOptions+" [error=TEXT] [error-type=T] [error-status=N]",
			"Tell the queue about an item. The error options are details of a repository error.", push),
		declare("poll [queue=Q] [limit=N] [status=S,S]", "Reserve the most urgent items of a label.", poll),
		declare("index ID [queue=Q] [version=V] "+hashOptions+" [container=ID]",
			"Store an item and accept it. Without version=, a higher one is made up.", func(a *args) action {
				c := itemCall(a, engine.OpIndex)
				c.Container = a.option("container")
				return calling(versioned(a, c))
			}),
		declare("fail ID [error=TEXT]", "Let an item's processing fail after its index call.", func(a *args) action {
			return calling(engine.Call{Op: engine.OpFail, ID: a.need("an id"), Error: errorDetails(a)})
		}),
		declare("delete ID [version=V]", "Remove an item and what it contains.", func(a *args) action {
			a.removes = new(versioned(a, engine.Call{Op: engine.OpDelete, ID: a.need("an id")}))
			return calling(*a.removes)
		}),
		declare("sweep QUEUE", "Remove every item of a label (deleteQueueItems).", func(a *args) action {
			label, named := a.lookUp("queue")
			if !named {
				label = a.need("a label")
			}
			a.removes = &engine.Call{Op: engine.OpSweep, Queue: label}
			return calling(*a.removes)
		}),
		declare("unreserve [queue=Q]", "End every reservation of a label.", func(a *args) action {
			return calling(engine.Call{Op: engine.OpUnreserve, Queue: a.option("queue")})
		}),
		declare("expire [ID]", "Let one reservation run out, or all in the source. The clock stays.", func(a *args) action {
			id, _ := a.maybe()
			return calling(engine.Call{Op: engine.OpExpire, ID: id})
		}),
		declare("advance DURATION", "Move the clock on, as in 90s, 4h or 7d.", func(a *args) action {
			return calling(engine.Call{Op: engine.OpAdvance, Duration: a.duration(a.need("a duration"))})
		}),
		declare("set reservation|backoff|backoff-max|accepted-hold|retention DURATION", "Change a setting, for deadlines set afterwards.", func(a *args) action {
			setting := choose(a, "setting", a.need("a setting"), engine.AllSettings())
			return calling(engine.Call{Op: engine.OpSet, Setting: setting, Duration: a.duration(a.need("a duration"))})
		}),
		declare("source NAME", "Choose the data source for what follows. At first it is demo.", func(a *args) action {
			name := a.need("a name")
			if name == "" || strings.Contains(name, "/") {
				a.fail(fmt.Errorf("a data source needs a name without a slash, not %s", text.Brief(name)))
			}
			return func(r *running) error {
				r.source = name
				r.say(fmt.Sprintf("Commands now go to the data source %s.", text.Brief(name)))
				return nil
			}
		}),
		declare("undo", "Take back the last command that changed something, unless a connector has built on it.", func(*args) action {
			return func(r *running) error { return r.reverse("undo", &r.undo, &r.redo) }
		}),
		declare("redo", "Do again what undo took back.", func(*args) action {
			return func(r *running) error { return r.reverse("redo", &r.redo, &r.undo) }
		}),
		declare("reset", "Remove the items, checkpoints, faults and breakpoints of all sources. Findings and calls start afresh; clock and settings stay.", reset),
	}
}

func itemCall(a *args, op engine.Op) engine.Call {
	return engine.Call{Op: op, ID: a.need("an id"), Queue: a.option("queue"), Payload: a.option("payload"),
		Hashes: engine.Hashes{Content: a.option("hash"), Metadata: a.option("metadata-hash"), Data: a.option("data-hash")}}
}

func versioned(a *args, c engine.Call) engine.Call {
	version, given := a.lookUp("version")
	c.Version, c.AutoVersion = version, !given
	return c
}

func errorDetails(a *args) *engine.RepositoryError {
	message, given := a.lookUp("error")
	details := engine.RepositoryError{Message: message, Type: a.option("error-type"), HTTPStatus: a.number("error-status", a.option("error-status"))}
	if !given && details == (engine.RepositoryError{}) {
		return nil
	}
	return &details
}

func push(a *args) action {
	c := itemCall(a, engine.OpPush)
	c.Error = errorDetails(a)
	c.Type = choose(a, "type", cmp.Or(a.option("type"), "unspecified"),
		[]engine.PushType{engine.PushModified, engine.PushNotModified, engine.PushRepositoryError, engine.PushRequeue, engine.PushUnspecified})
	return calling(c)
}

func poll(a *args) action {
	c := engine.Call{Op: engine.OpPoll, Queue: a.option("queue"), Limit: a.number("limit", a.option("limit"))}
	all := false
	for name := range strings.FieldsFuncSeq(a.option("status"), func(r rune) bool { return r == ',' }) {
		if sameKey(name, "code-unspecified") {
			all = true
		} else {
			c.Statuses = c.Statuses.With(choose(a, "status", name, engine.Statuses()))
		}
	}
	if all {
		c.Statuses = 0
	}
	return calling(c)
}

func reset(*args) action {
	return func(r *running) error {
		r.app.Debugger.ClearFaults()
		r.app.Debugger.ClearBreakpoints()
		r.app.ResetMemory()
		return r.call(engine.Call{Op: engine.OpReset})
	}
}
