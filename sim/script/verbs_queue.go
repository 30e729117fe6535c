package script

import (
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// stateUsage shows the options that parseItemCall takes besides the label.
const stateUsage = "[hash=H] [metadata-hash=H] [data-hash=H] [payload=TEXT]"

var queueVerbs = []*Verb{{
	usage: "push ID [queue=Q] [type=modified|not_modified|repository_error|requeue] " + stateUsage +
		" [error=TEXT] [error-type=T] [error-status=N]",
	Help:   "Tell the queue about an item. The error options give the details of a repository error.",
	traits: takesID,
	parse: func(a *args) action {
		c := parseItemCall(a, queue.OpPush)
		c.Error = parseError(a)
		if name := a.option("type"); name != "" {
			c.Type = choose(a, "type", name, pushTypes)
		}
		return func(x *execution) error { return x.callCreating(c) }
	},
}, {
	usage:  "poll [queue=Q] [limit=N] [status=S,S]",
	Help:   "Return and reserve the most urgent items of a label.",
	traits: printsItems,
	parse: func(a *args) action {
		return calling(queue.Call{
			Op:       queue.OpPoll,
			Queue:    a.option("queue"),
			Limit:    a.number("limit", a.option("limit")),
			Statuses: parseStatuses(a),
		})
	},
}, {
	usage: "index ID [queue=Q] [version=V] " + stateUsage + " [container=ID] [title=TEXT] [text=TEXT] [url=URL] " +
		"[readers=WHO,...] [denied=WHO,...] [inherit=ID] [inheritance=" + strings.Join(inheritanceTypes, "|") + "] " +
		"[item-type=" + strings.Join(itemTypes, "|") + "] [document=JSON]",
	Help: "Store an item and make it ACCEPTED. Without version=, the command picks a higher one. " +
		"WHO is an address, group:ADDRESS, an external id or everyone. Without readers= and inherit=, everyone is a " +
		"reader. In place of title= and the like, document= takes the acl, metadata, structuredData, content and " +
		"itemType of Google's Item.",
	traits: takesID,
	parse: func(a *args) action {
		c := parseItemCall(a, queue.OpIndex)
		c.Container = a.option("container")
		parseVersion(a, &c)
		draft := parseDocument(a)
		return func(x *execution) error { return index(x, c, draft) }
	},
}, {
	usage:  "fail ID [error=TEXT]",
	Help:   "Make the processing of an indexed item fail, as Google's may do after the index call has succeeded.",
	traits: takesID,
	parse: func(a *args) action {
		return callingOnItem(a, queue.Call{Op: queue.OpFail, ID: a.required("an id"), Error: parseError(a)})
	},
}, {
	usage:  "delete ID [version=V]",
	Help:   "Remove an item, and the items that it contains.",
	traits: takesID,
	parse: func(a *args) action {
		c := queue.Call{Op: queue.OpDelete, ID: a.required("an id")}
		parseVersion(a, &c)
		a.command.Removes = &c
		return callingOnItem(a, c)
	},
}, {
	usage:  "sweep QUEUE",
	Help:   "Remove every item that has a label, and all that those contain. Google calls this deleteQueueItems.",
	traits: takesLabel,
	parse: func(a *args) action {
		label, named := a.lookUp("queue")
		if !named {
			label = a.required("a label")
		}
		c := queue.Call{Op: queue.OpSweep, Queue: label}
		a.command.Removes = &c
		return calling(c)
	},
}, {
	usage: "unreserve [queue=Q]",
	Help:  "End the reservation of every item that has a label.",
	parse: func(a *args) action { return calling(queue.Call{Op: queue.OpUnreserve, Queue: a.option("queue")}) },
}, {
	usage:  "expire [ID]",
	Help:   "End one reservation, or all in the data source, as if its time had run out. The clock does not move.",
	traits: takesID,
	parse:  func(a *args) action { return callingOnItem(a, queue.Call{Op: queue.OpExpire, ID: a.optional()}) },
}, {
	usage: "advance DURATION",
	Help:  "Move the clock forward, for example by 90s, 4h or 7d.",
	parse: func(a *args) action {
		c := queue.Call{Op: queue.OpAdvance, Duration: a.duration(a.required("a duration"))}
		return func(x *execution) error {
			err := x.call(c)
			x.app.Debugger.RunLateWrites(x.app.Engine.Now())
			return err
		}
	},
}, {
	usage: "set " + strings.Join(lowerNames(queue.AllSettings()), "|") + " DURATION | strict on|off",
	Help: "Change a setting. Deadlines that are already set do not change. " +
		"strict refuses documents and schemas for faults that otherwise only get a finding.",
	parse: func(a *args) action {
		if a.keyword("strict") {
			on := choose(a, "value", a.required("on or off"), []string{"on", "off"}) == "on"
			return calling(queue.StrictCall(on))
		}
		setting := choose(a, "setting", a.required("a setting"), queue.AllSettings())
		return calling(queue.Call{Op: queue.OpSet, Setting: setting, Duration: a.duration(a.required("a duration"))})
	},
}, {
	usage:  "source NAME",
	Help:   "Choose the data source for the commands that follow. At first it is demo.",
	traits: silent | allowedInPast | notInDemos,
	parse: func(a *args) action {
		name := a.required("a name")
		if !validSource(name) {
			a.failf("a data source needs a name without a slash, not %s", text.Brief(name))
		}
		return func(x *execution) error {
			x.source = name
			x.sayf("Commands now go to the data source %s.", text.Brief(name))
			return nil
		}
	},
}, {
	usage: "undo [off|on]",
	Help: "Take back the last command that changed something, unless a later call has changed the same items. " +
		"Undo skips the commands between undo off and undo on; a saved demo puts a connector's calls there.",
	parse: func(a *args) action {
		off := a.keyword("off")
		if !off && !a.keyword("on") {
			return func(x *execution) error { return x.reverse("undo", "Undid", &x.undo.done, &x.undo.undone) }
		}
		a.command.traits |= silent
		return func(x *execution) error {
			x.undo.off.Store(off)
			return nil
		}
	},
}, {
	usage: "redo",
	Help:  "Do again what the last undo took back.",
	parse: always(func(x *execution) error { return x.reverse("redo", "Redid", &x.undo.undone, &x.undo.done) }),
}, {
	usage: "reset",
	Help: "Remove the items, checkpoints and schemas of all data sources, and all faults and breakpoints. " +
		"The findings and the list of calls start again. The clock and the settings stay.",
	parse: always(reset),
}}

var pushTypes = []queue.PushType{
	queue.PushModified, queue.PushNotModified, queue.PushRepositoryError, queue.PushRequeue, queue.PushUnspecified,
}

func parseItemCall(a *args, op queue.Op) queue.Call {
	return queue.Call{
		Op:      op,
		ID:      a.required("an id"),
		Queue:   a.option("queue"),
		Payload: a.option("payload"),
		Hashes:  queue.Hashes{Content: a.option("hash"), Metadata: a.option("metadata-hash"), Data: a.option("data-hash")},
	}
}

func parseVersion(a *args, c *queue.Call) {
	version, given := a.lookUp("version")
	c.Version = version
	c.AutoVersion = !given
}

// parseError returns nil if the command gives no details of an error.
func parseError(a *args) *queue.RepositoryError {
	message, given := a.lookUp("error")
	details := queue.RepositoryError{
		Message:    message,
		Type:       a.option("error-type"),
		HTTPStatus: a.number("error-status", a.option("error-status")),
	}
	if !given && details == (queue.RepositoryError{}) {
		return nil
	}
	return &details
}

func parseStatuses(a *args) (statuses queue.StatusSet) {
	all := false
	for name := range strings.FieldsFuncSeq(a.option("status"), func(r rune) bool { return r == ',' }) {
		if normalName(name) == "code-unspecified" {
			all = true
		} else {
			statuses = statuses.With(choose(a, "status", name, queue.Statuses()))
		}
	}
	if all {
		return 0
	}
	return statuses
}

// index makes an index call. The draft is nil if the command gives no document.
func index(x *execution, c queue.Call, draft *documentDraft) error {
	if rest := x.next.document; rest != nil {
		given := cloudsearch.OrZero(draft).document
		draft = &documentDraft{document: *withTitleAndText(*rest, &given), asJSON: true}
	}
	if draft != nil {
		if err := x.look(func(v *engine.View) error { return draft.addTo(&c, v, x.source) }); err != nil {
			return err
		}
	}
	if err := x.callCreating(c); err != nil {
		return err
	}
	change := x.result.entry.Changes[0]
	if !change.Before.Indexed() { // the command has just given all the fields
		return nil
	}
	return x.look(func(v *engine.View) error { return showDocumentChanges(x, v, change, "  ") })
}

func showDocumentChanges(x *execution, v *engine.View, change queue.Change, indent string) error {
	lines, err := explain.DocumentChanges(v, change)
	for _, line := range lines {
		x.say(indent + line)
	}
	return err
}

// Removal returns the call that a command with Removes would make in a data source, with its id as it is stored.
func (c Command) Removal(v *engine.View, source string) (queue.Call, error) {
	call := *c.Removes
	call.Source = source
	if call.Op != queue.OpDelete {
		return call, nil
	}
	it, err := findItem(v, source, call.ID)
	call.ID = it.ID
	return call, err
}

func validSource(name string) bool { return name != "" && !strings.Contains(name, "/") }

// reset clears what is outside the store last, since the call may be cancelled.
func reset(x *execution) error {
	if err := x.call(queue.Call{Op: queue.OpReset}); err != nil {
		return err
	}
	clearFaults(x)
	x.app.Debugger.ClearBreakpoints()
	x.app.ResetMemory()
	return nil
}
