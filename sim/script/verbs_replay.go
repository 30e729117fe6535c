package script

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
	"github.com/indexq/indexq/sim/traverse"
)

var replayVerbs = []*Verb{{
	usage: "save FILE [ID]",
	Help: "Write the calls so far to a new file, as a script that replays them. With ID, write only the calls that " +
		"concern that item. With - as FILE, the script is part of the result.",
	traits: takesID | allowedInPast | usesFile | notInDemos,
	parse: func(a *args) action {
		request := &saveRequest{path: a.required("a file")}
		if id, given := a.operand(); given {
			request.id = &id
		}
		if request.path == noFile {
			return looking(request.saveToResult)
		}
		a.command.saving = request
		return looking(request.saveToFile)
	},
}, {
	usage: "save-demo FILE",
	Help: "Write what you have done so far as a script for indexq record or indexq open --play. It holds your " +
		"commands, captions and panes, and the calls of any connector, but not what you undid at once. " +
		"FILE must be new, or the one that you saved last.",
	traits: allowedInPast | usesFile | notInDemos,
	parse: func(a *args) action {
		path := a.required("a file")
		return looking(func(x *execution, v *engine.View) error { return saveDemo(x, v, path) })
	},
}, {
	usage: "connector [NAME] [over=http]",
	Help: "Make the calls that follow in a connector's name and, with over=http, as if they were its requests. " +
		"With neither, make them in your own name again.",
	traits: silent | notInDemos,
	parse: func(a *args) action {
		over, overHTTP := a.lookUp("over")
		if overHTTP {
			choose(a, "way of calling", over, []string{"http"})
		}
		next := caller{name: a.optional(), overHTTP: overHTTP}
		return func(x *execution) error {
			x.caller = next
			return nil
		}
	},
}, {
	usage: "next-call [dropped] [fault=NAME] [refused=CODE] [message=TEXT] [status=N] [unfinished=DURATION] " +
		"[document=JSON]",
	Help: "Say what befell the next call: a fault struck it, it was refused and not run, its answer was dropped, or " +
		"its operation stayed unfinished. For an index, document= holds all fields but its title= and text=.",
	traits: silent | notInDemos,
	parse:  parseNextCall,
}, {
	usage: "request ROUTE [ID]",
	Help: "Note a request that changes no item, such as list or upload. " +
		"A saved script uses this for one that a fault struck.",
	traits: notInDemos,
	parse: func(a *args) action {
		return calling(queue.Call{Op: queue.OpRequest, Wire: &queue.Wire{Route: a.required("a route")}, ID: a.optional()})
	},
}, {
	usage:  "output TEXT",
	Help:   "Show a line among the calls, as one that the connector printed.",
	traits: silent | notInDemos,
	parse: func(a *args) action {
		line := text.Safe(a.prose())
		return func(x *execution) error {
			x.app.Output.Add(x.app.Engine.Seq(), 0, line)
			return nil
		}
	},
}, {
	usage: "checkpoint NAME VALUE",
	Help:  "Store a value under a name in the data source. An empty value removes it.",
	parse: func(a *args) action {
		c := queue.Call{Op: queue.OpCheckpoint, ID: a.required("a name"), Payload: a.required("a value")}
		if !traverse.IsRecordName(c.ID) {
			return calling(c)
		}
		return looking(func(x *execution, v *engine.View) error { return setCheckpointOrTraversal(x, v, c) })
	},
}, {
	usage: "traversal-state NAME VALUE",
	Help: "Set a value that the built-in traversal keeps in the store. The one named traversal is the label to fill " +
		"next. An empty value removes it.",
	parse: func(a *args) action {
		return calling(queue.Call{Op: queue.OpTraversal, ID: a.required("a name"), Payload: a.required("a value")})
	},
}, {
	usage: "restore JSON",
	Help: "Put one item into the store, given as a line of indexq export. A saved script uses this for an item that " +
		"was imported, or is older than the journal.",
	parse: func(a *args) action {
		line := a.required("an item")
		records := func() iter.Seq2[queue.Record, error] {
			return transfer.Import{AllowEmpty: true, Exact: true}.Records(strings.NewReader(line))
		}
		for _, err := range records() {
			a.fail(err)
		}
		return func(x *execution) error { return x.call(queue.Call{Op: queue.OpImport, Records: records()}) }
	},
}, {
	usage: "revert N...",
	Help: "Take back earlier calls, counted backward: 1 is the last call, and 1-3 are the last three. " +
		"A saved script uses this in place of undo.",
	parse: parseRevert,
}}

// caller is what the command connector sets.
type caller struct {
	name     string
	overHTTP bool
}

// nextCall is what the command next-call has said of the call that follows it.
type nextCall struct {
	wire       queue.Wire
	refusal    *queue.Refusal
	unfinished time.Duration
	document   *cloudsearch.Document
}

func parseNextCall(a *args) action {
	next := nextCall{
		wire:       queue.Wire{Fault: a.option("fault"), Status: a.naturalOption("status")},
		unfinished: a.duration(cmp.Or(a.option("unfinished"), "0")),
		document:   parseWholeDocument(a),
	}
	if code := a.option("refused"); code != "" {
		next.refusal = &queue.Refusal{Code: choose(a, "code", code, refusalCodes())}
		next.refusal.Message = cmp.Or(a.option("message"), "injected by indexq")
		next.wire.Injected = true
	}
	next.wire.Note = onlyIf(next.wire.Fault != "", "fault "+next.wire.Fault)
	next.wire.Dropped = a.keyword("dropped")
	return func(x *execution) error {
		x.next = next
		return nil
	}
}

// arrive gives a call to a data source what the commands source, connector and next-call have said of it.
func (x *execution) arrive(c *queue.Call) {
	next, wire := x.next, x.next.wire
	x.next = nextCall{}
	c.Source = x.source
	c.Refuse = cmp.Or(next.refusal, c.Refuse)
	wire.Route = c.Facts().Route
	if x.caller.overHTTP {
		wire.Method = "HTTP" // a script keeps neither the method nor the URL
	}
	if next.unfinished > 0 {
		wire.UnfinishedUntil = x.app.Engine.Now().Add(next.unfinished)
	}
	if wire != (queue.Wire{}) {
		c.Wire = &wire
	}
}

// setCheckpointOrTraversal keeps scripts working that were saved when the traversal kept its state in checkpoints. A
// saved script sets that state in the traversal's name. A lesson removes it, where no such checkpoint is stored.
func setCheckpointOrTraversal(x *execution, v *engine.View, c queue.Call) error {
	stored, err := v.Checkpoint(x.source, c.ID)
	if err != nil {
		return err
	}
	if x.caller.name == traverse.Connector || stored == "" && c.Payload == "" {
		c.Op = queue.OpTraversal
	}
	return x.call(c)
}

// callsAgo is a range of calls, counted backward from 1. Both ends are included.
type callsAgo struct{ newest, oldest int }

func (c callsAgo) String() string {
	if c.newest == c.oldest {
		return strconv.Itoa(c.newest)
	}
	return fmt.Sprintf("%d-%d", c.newest, c.oldest)
}

func parseRevert(a *args) action {
	var ranges []callsAgo
	var previous callsAgo
	for written := a.required("a number"); written != ""; written = a.optional() {
		newest, oldest, _ := strings.Cut(written, "-")
		next := callsAgo{newest: a.natural("N", newest), oldest: a.natural("N", cmp.Or(oldest, newest))}
		if next.newest <= previous.oldest || next.oldest < next.newest || next.oldest > maxCommands {
			a.failf("revert takes rising numbers from 1 to %d, as in: revert 1-3 5", maxCommands)
		}
		ranges = append(ranges, next)
		previous = next
	}
	return func(x *execution) error {
		x.unrepeatable = true // a demo has other calls in between
		next := x.app.Engine.Seq() + 1
		var targets []uint64
		for _, r := range slices.Backward(ranges) {
			for ago := r.oldest; ago >= r.newest; ago-- {
				targets = append(targets, next-min(next, uint64(ago)))
			}
		}
		return x.call(queue.Call{Op: queue.OpRevert, Targets: targets})
	}
}
