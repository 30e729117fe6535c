package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

var pushTypes = []queue.PushType{
	queue.PushModified,
	queue.PushNotModified,
	queue.PushRepositoryError,
	queue.PushRequeue,
}

var pushVerb = &verb{
	name:     "push",
	operands: "ID",
	options: slices.Concat(
		[]option{queueOption, {name: "type", choices: lowerNames(pushTypes)}},
		stateOptions,
		[]option{errorOption, {name: "error-type", value: "T"}, {name: "error-status", value: "N"}},
	),
	help:   "Tell the queue about an item. The error options give the details of a repository error.",
	traits: takesID,
	parse:  parsePush,
	op:     queue.OpPush,
	format: formatPush,
}

func parsePush(a *args) action {
	c := parseItemCall(a, queue.OpPush)
	c.Error = parseError(a)
	if name := a.option("type"); name != "" {
		c.Type = choose(a, "type", name, append(slices.Clip(pushTypes), queue.PushUnspecified))
	}
	return func(x *execution) error { return x.callCreating(c) }
}

func formatPush(c queue.Call) []string {
	words := []string{text.Word(c.ID), formatOption("queue", c.Queue)}
	if c.Type != queue.PushUnspecified {
		words = append(words, formatOption("type", strings.ToLower(c.Type.String())))
	}
	return slices.Concat(words, formatState(c), formatError(c.Error))
}

var pollVerb = &verb{
	name: "poll",
	options: []option{
		queueOption,
		{name: "limit", value: "N"},
		{name: "status", value: "S,S", choices: lowerNames(queue.Statuses())},
	},
	help:   "Return and reserve the most urgent items of a label.",
	traits: printsItems,
	parse: func(a *args) action {
		return calling(queue.Call{
			Op:       queue.OpPoll,
			Queue:    a.option("queue"),
			Limit:    a.number("limit", a.option("limit")),
			Statuses: parseStatuses(a, a.option("status")),
		})
	},
	op: queue.OpPoll,
	format: func(c queue.Call) []string {
		words := []string{formatOption("queue", c.Queue), formatNumber("limit", c.Limit)}
		if c.Statuses != 0 {
			words = append(words, formatOption("status", strings.ToLower(c.Statuses.String())))
		}
		return words
	},
}

func parseStatuses(a *args, list string) (statuses queue.StatusSet) {
	all := false
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		if sameName(name, "code-unspecified") {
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

var indexVerb = &verb{
	name:     "index",
	operands: "ID",
	options: slices.Concat(
		[]option{queueOption, versionOption},
		stateOptions,
		[]option{{name: "container", value: "ID"}},
		documentOptions,
	),
	help: "Store an item and make it ACCEPTED. Without version=, the command picks a higher one. " +
		"WHO is an address, group:ADDRESS, an external id or everyone. Without readers= and inherit=, everyone is a " +
		"reader. In place of title= and the like, document= takes the acl, metadata, structuredData, content and " +
		"itemType of Google's Item.",
	traits: takesID,
	parse:  parseIndex,
	op:     queue.OpIndex,
	format: formatIndex,
}

func parseIndex(a *args) action {
	c := parseItemCall(a, queue.OpIndex)
	c.Container = a.option("container")
	parseVersion(a, &c)
	draft := parseDocument(a)
	return func(x *execution) error {
		sent, draft := c, draft
		if rest := x.next.document; rest != nil {
			given := cloudsearch.OrZero(draft).document
			draft = &documentDraft{document: *withTitleAndText(*rest, &given), asJSON: true}
		}
		if draft != nil {
			if err := x.look(func(v *engine.View) error { return addDocument(v, x.source, &sent, draft) }); err != nil {
				return err
			}
		}
		if err := x.callCreating(sent); err != nil {
			return err
		}
		return x.look(func(v *engine.View) error { return showDocumentChanges(x, v) })
	}
}

// addDocument takes the container and the hashes from the document, unless options give them.
func addDocument(v *engine.View, source string, c *queue.Call, draft *documentDraft) error {
	document, err := draft.complete(v, source)
	if err != nil {
		return err
	}
	c.SetDocument(document)
	content, metadata, data := document.Hashes()
	c.Hashes = cmp.Or(c.Hashes, queue.Hashes{Content: content, Metadata: metadata, Data: data})
	container, err := document.ContainerID(source)
	if err != nil {
		return queue.Refusef(queue.InvalidArgument, "%v", err)
	}
	if c.Container != "" || container == "" {
		return nil
	}
	found, err := findItem(v, source, container)
	c.Container = found.ID
	return err
}

// showDocumentChanges says nothing of a new item, all of whose fields the command has just given.
func showDocumentChanges(x *execution, v *engine.View) error {
	entry, found, err := v.Entry(x.result.Seq)
	if err != nil || !found || !entry.Changes[0].Before.Indexed() {
		return err
	}
	lines, err := explain.DocumentChanges(v, entry.Changes[0])
	for _, line := range lines {
		x.say("  " + line)
	}
	return err
}

// formatIndex leaves the document out, as the journal does. The recorder adds it.
func formatIndex(c queue.Call) []string {
	return slices.Concat(
		[]string{text.Word(c.ID), formatOption("queue", c.Queue), formatVersion(c)},
		formatState(c),
		[]string{formatOption("container", c.Container)},
	)
}

var failVerb = &verb{
	name:     "fail",
	operands: "ID",
	options:  []option{errorOption},
	help:     "Make the processing of an indexed item fail, as Google's may do after the index call has succeeded.",
	traits:   takesID,
	parse: func(a *args) action {
		return callingOnItem(a, queue.Call{Op: queue.OpFail, ID: a.required("an id"), Error: parseError(a)})
	},
	op:     queue.OpFail,
	format: func(c queue.Call) []string { return append([]string{text.Word(c.ID)}, formatError(c.Error)...) },
}

var deleteVerb = &verb{
	name:     "delete",
	operands: "ID",
	options:  []option{versionOption},
	help:     "Remove an item, and the items that it contains.",
	traits:   takesID,
	parse: func(a *args) action {
		c := queue.Call{Op: queue.OpDelete, ID: a.required("an id")}
		parseVersion(a, &c)
		a.command.Removes = &c
		return callingOnItem(a, c)
	},
	op:     queue.OpDelete,
	format: func(c queue.Call) []string { return []string{text.Word(c.ID), formatVersion(c)} },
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

var sweepVerb = &verb{
	name:     "sweep",
	operands: "QUEUE",
	help:     "Remove every item that has a label, and all that those contain. Google calls this deleteQueueItems.",
	traits:   takesLabel,
	parse: func(a *args) action {
		label, named := a.lookUp("queue")
		if !named {
			label = a.required("a label")
		}
		c := queue.Call{Op: queue.OpSweep, Queue: label}
		a.command.Removes = &c
		return calling(c)
	},
	op:     queue.OpSweep,
	format: func(c queue.Call) []string { return []string{text.Word(c.Label())} },
}

var unreserveVerb = &verb{
	name:    "unreserve",
	options: []option{queueOption},
	help:    "End the reservation of every item that has a label.",
	parse:   func(a *args) action { return calling(queue.Call{Op: queue.OpUnreserve, Queue: a.option("queue")}) },
	op:      queue.OpUnreserve,
	format:  func(c queue.Call) []string { return []string{formatOption("queue", c.Queue)} },
}

var expireVerb = &verb{
	name:     "expire",
	operands: "[ID]",
	help:     "End one reservation, or all in the data source, as if its time had run out. The clock does not move.",
	traits:   takesID,
	parse: func(a *args) action {
		id, _ := a.optional()
		return callingOnItem(a, queue.Call{Op: queue.OpExpire, ID: id})
	},
	op: queue.OpExpire,
	format: func(c queue.Call) []string {
		if c.ID == "" {
			return nil
		}
		return []string{text.Word(c.ID)}
	},
}

var advanceVerb = &verb{
	name:     "advance",
	operands: "DURATION",
	help:     "Move the clock forward, for example by 90s, 4h or 7d.",
	parse: func(a *args) action {
		c := queue.Call{Op: queue.OpAdvance, Duration: a.duration(a.required("a duration"))}
		return func(x *execution) error {
			err := x.call(c)
			x.app.Debugger.RunLateWrites(x.app.Engine.Now())
			return err
		}
	},
	op:     queue.OpAdvance,
	format: func(c queue.Call) []string { return []string{text.Duration(c.Duration)} },
}

var settingNames = lowerNames(queue.AllSettings())

var setVerb = &verb{
	name:     "set",
	operands: strings.Join(settingNames, "|") + " DURATION | strict on|off",
	help: "Change a setting. Deadlines that are already set do not change. " +
		"strict refuses documents and schemas for faults that otherwise only get a finding.",
	keywords: append(lowerNames(queue.AllSettings()), strictKeyword),
	parse: func(a *args) action {
		if a.keyword(strictKeyword) {
			on := choose(a, "value", a.required("on or off"), []string{"on", "off"}) == "on"
			return calling(queue.StrictCall(on))
		}
		setting := choose(a, "setting", a.required("a setting"), queue.AllSettings())
		return calling(queue.Call{Op: queue.OpSet, Setting: setting, Duration: a.duration(a.required("a duration"))})
	},
	op:     queue.OpSet,
	format: formatSet,
}

const strictKeyword = "strict"

func formatSet(c queue.Call) []string {
	if c.Op == queue.OpStrict {
		return []string{strictKeyword, cmp.Or(c.Payload, "off")}
	}
	return []string{c.Setting.String(), text.Duration(c.Duration)}
}

var sourceVerb = &verb{
	name:     "source",
	operands: "NAME",
	help:     "Choose the data source for the commands that follow. At first it is demo.",
	traits:   silent | allowedInPast | notInDemos,
	parse: func(a *args) action {
		name := a.required("a name")
		if !validSource(name) {
			a.fail(fmt.Errorf("a data source needs a name without a slash, not %s", text.Brief(name)))
		}
		return func(x *execution) error {
			x.source = name
			x.sayf("Commands now go to the data source %s.", text.Brief(name))
			return nil
		}
	},
}

func validSource(name string) bool { return name != "" && !strings.Contains(name, "/") }

var undoVerb = &verb{
	name:     "undo",
	operands: "[off|on]",
	help: "Take back the last command that changed something, unless a later call has changed the same items. " +
		"Undo skips the commands between undo off and undo on; a saved demo puts a connector's calls there.",
	keywords: []string{"off", "on"},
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
}

var redoVerb = &verb{
	name: "redo",
	help: "Do again what the last undo took back.",
	parse: func(*args) action {
		return func(x *execution) error { return x.reverse("redo", "Redid", &x.undo.undone, &x.undo.done) }
	},
}

var resetVerb = &verb{
	name: "reset",
	help: "Remove the items, checkpoints and schemas of all data sources, and all faults and breakpoints. " +
		"The findings and the list of calls start again. The clock and the settings stay.",
	parse:  func(*args) action { return reset },
	op:     queue.OpReset,
	format: func(queue.Call) []string { return nil },
}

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
