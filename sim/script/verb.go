// Package script is the command language that the prompt, the keys, scripts, lessons and the control route share.
//
// Each command is a verb, with its syntax, its help and its code, in the file verbs_GROUP.go of its group in the
// manual. The list in verb.go names them all. The help, the completion and docs/commands.md are made from that list.
package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// verbs lists the commands in the order of the help. It is filled in init, because save refers back to it.
var verbs []*verb

func init() {
	verbs = slices.Concat(
		group("Queue",
			pushVerb, pollVerb, indexVerb, failVerb, deleteVerb, sweepVerb, unreserveVerb, expireVerb, advanceVerb,
			setVerb, sourceVerb, undoVerb, redoVerb, resetVerb,
		),
		group("Looking",
			getVerb, listVerb, whyVerb, historyVerb, ruleVerb, expectVerb,
		),
		group("Documents",
			searchVerb, accessVerb, readableVerb, memberVerb, identityVerb, schemaVerb,
		),
		group("Repository",
			traverseVerb, stepVerb, walkVerb, repoVerb, changesVerb, sampleVerb,
		),
		group("Debugging",
			doctorVerb, ignoreVerb, diffVerb, callsVerb, compareVerb, faultVerb, breakVerb, heldVerb, passVerb,
			rejectVerb,
		),
		group("Record and replay",
			saveVerb, saveDemoVerb, connectorVerb, nextCallVerb, requestVerb, outputVerb, checkpointVerb,
			traversalStateVerb, restoreVerb, revertVerb,
		),
		group("Narration",
			titleVerb, sayVerb, captionVerb, pictureVerb, askVerb, choiceVerb, togetherVerb, showVerb, simulateVerb,
			pauseVerb, speedVerb,
		),
	)
}

func group(name string, members ...*verb) []*verb {
	for _, v := range members {
		v.group = name
	}
	return members
}

func findVerb(name string) (*verb, error) {
	if i := slices.IndexFunc(verbs, func(v *verb) bool { return v.name == name }); i >= 0 {
		return verbs[i], nil
	}
	if strings.EqualFold(name, "deleteQueueItems") {
		return nil, errors.New("the command for deleteQueueItems is sweep")
	}
	return text.Choose("command", name, verbs)
}

// Verbs lists the commands, group by group.
func Verbs() (all []Verb) {
	for _, v := range verbs {
		all = append(all, v.describe())
	}
	return all
}

// Verb documents a command.
type Verb struct {
	Name, Arguments, Help string
	Group                 string
}

// Usage shows how the command is written.
func (v Verb) Usage() string { return strings.TrimSpace(v.Name + " " + v.Arguments) }

// verb defines a command.
type verb struct {
	name string
	// operands shows the words that are no options, as in "ID [FILTER]". It is for display only.
	operands string
	options  []option
	help     string
	// parse takes the command's words from a, and returns what running it does.
	parse func(a *args) action

	// format, if set, writes a call of the kind op as this command's arguments. Saved scripts are made with it.
	op     queue.Op
	format func(c queue.Call) []string

	traits traits
	// keywords and filters say what the prompt offers besides the options.
	keywords []string
	filters  filter.Subject

	group string
}

// traits say how a command is treated by whoever runs, shows or records it.
type traits uint16

const (
	takesID       traits = 1 << iota // the prompt offers ids
	takesLabel                       // the prompt offers labels
	printsItems                      // Result.Lines has a row for each item
	printsList                       // see Result.IsList
	silent                           // see Command.Silent
	allowedInPast                    // see Command.AllowedInPast
	writesFile                       // its refusal fails the script, unless an expect covers it
	readsFile                        // its refusal fails the script too
	notInDemos                       // save-demo leaves it out
)

func (t traits) has(trait traits) bool { return t&trait != 0 }

// option is a word of the form name=value.
type option struct {
	name string
	// value stands for the value in the usage. Without it, the usage shows the choices.
	value   string
	choices []string
}

// queueOption can also be written label=.
var queueOption = option{name: "queue", value: "Q"}

const queueAlias = "label"

func (o option) String() string {
	return fmt.Sprintf("[%s=%s]", o.name, cmp.Or(o.value, strings.Join(o.choices, "|")))
}

func (v *verb) String() string { return v.name }

func (v *verb) describe() Verb {
	arguments := []string{v.operands}
	for _, o := range v.options {
		arguments = append(arguments, o.String())
	}
	return Verb{Name: v.name, Arguments: strings.TrimSpace(strings.Join(arguments, " ")), Help: v.help, Group: v.group}
}

func (v *verb) usage() string { return v.describe().Usage() }

func (v *verb) optionNames() (names []string) {
	for _, o := range v.options {
		names = append(names, o.name)
	}
	return names
}

func (v *verb) hasOption(w word) bool {
	return slices.ContainsFunc(v.options, func(o option) bool { return w.hasKey(o.name) })
}

// lowerNames returns the values of an enum as the command language writes them.
func lowerNames[T fmt.Stringer](values []T) (names []string) {
	for _, value := range values {
		names = append(names, strings.ToLower(value.String()))
	}
	return names
}

// Format writes a call as the command that makes it. A call that has no command comes out as a comment.
func Format(c queue.Call) string {
	if v := verbFor(c.Op); v != nil {
		words := slices.DeleteFunc(v.format(c), func(w string) bool { return w == "" })
		return strings.Join(slices.Insert(words, 0, v.name), " ")
	}
	if c.OverHTTP() {
		return text.Safe("# " + c.Wire.Method + " " + c.Wire.URL)
	}
	return "# " + c.Op.String()
}

// verbFor returns the command that makes a kind of call, or nil.
func verbFor(op queue.Op) *verb {
	if op == queue.OpStrict {
		op = queue.OpSet
	}
	for _, v := range verbs {
		if v.format != nil && v.op == op {
			return v
		}
	}
	return nil
}

// formatOption returns name=value, or "" for an empty value. Format leaves that out.
func formatOption(name, value string) string {
	if value == "" {
		return ""
	}
	return name + "=" + text.Word(value)
}

// formatNumber returns name=n, or "" for 0.
func formatNumber(name string, n int) string {
	if n == 0 {
		return ""
	}
	return name + "=" + strconv.Itoa(n)
}
