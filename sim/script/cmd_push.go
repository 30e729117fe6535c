package script

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

var pushTypes = []engine.PushType{
	engine.PushModified,
	engine.PushNotModified,
	engine.PushRepositoryError,
	engine.PushRequeue,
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
	op:     engine.OpPush,
	format: formatPush,
}

func parsePush(a *args) action {
	c := parseItemCall(a, engine.OpPush)
	c.Error = parseError(a)
	if name := a.option("type"); name != "" {
		c.Type = choose(a, "type", name, append(slices.Clip(pushTypes), engine.PushUnspecified))
	}
	return func(x *execution) error { return x.callCreating(c) }
}

func formatPush(c engine.Call) []string {
	words := []string{text.Word(c.ID), formatOption("queue", c.Queue)}
	if c.Type != engine.PushUnspecified {
		words = append(words, formatOption("type", strings.ToLower(c.Type.String())))
	}
	return slices.Concat(words, formatState(c), formatError(c.Error))
}
