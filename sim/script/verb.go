// Package script is the command language that the prompt, the keys, scripts, lessons and the control route share.
//
// Each command is a Verb, with its syntax, its help and its code, in the file verbs_GROUP.go of its group in the
// manual. The help, the completion and docs/commands.md are made from those lists.
package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Verb defines a command.
type Verb struct {
	// usage is the command's name, and then its arguments. It also declares the options, each as [name=VALUE], and the
	// prompt offers its words in lower case.
	usage string
	Help  string
	// parse takes the command's words from a, and returns what running it does.
	parse  func(a *args) action
	traits traits
	// keywords and filters say what else the prompt offers.
	keywords []string
	filters  filter.Subject

	// These are set by addGroup.
	Name, Arguments, Group string
}

// traits say how a command is treated by whoever runs, shows or records it.
type traits uint16

const (
	takesID        traits = 1 << iota // the prompt offers ids
	takesLabel                        // the prompt offers labels
	printsItems                       // Result.Lines has a row for each item
	printsList                        // see Result.IsList
	silent                            // see Command.Silent
	allowedInPast                     // see Command.AllowedInPast
	usesRepository                    // see Command.UsesRepository
	usesFile                          // its refusal fails the script, unless an expect covers it
	notInDemos                        // save-demo leaves it out
	expectsRefusal                    // it covers the refusal before it
)

func (t traits) has(trait traits) bool { return t&trait != 0 }

// verbs lists the commands in the order of the help. It is filled in init, because some of them refer back to it.
var verbs []*Verb

func init() {
	addGroup("Queue", queueVerbs)
	addGroup("Looking", lookingVerbs)
	addGroup("Documents", documentVerbs)
	addGroup("Repository", repositoryVerbs)
	addGroup("Debugging", debuggingVerbs)
	addGroup("Record and replay", replayVerbs)
	addGroup("Narration", narrationVerbs)
}

func addGroup(name string, members []*Verb) {
	for _, v := range members {
		v.Name, v.Arguments, _ = strings.Cut(v.usage, " ")
		v.Group = name
		verbs = append(verbs, v)
	}
}

// Verbs lists the commands, group by group.
func Verbs() []*Verb { return verbs }

func findVerb(name string) (*Verb, error) {
	if i := slices.IndexFunc(verbs, func(v *Verb) bool { return v.Name == name }); i >= 0 {
		return verbs[i], nil
	}
	if strings.EqualFold(name, "deleteQueueItems") {
		return nil, errors.New("the command for deleteQueueItems is sweep")
	}
	return text.Choose("command", name, verbs)
}

func (v *Verb) String() string { return v.Name }

func (v *Verb) hasOption(w word) bool { return strings.Contains(v.usage, "["+w.name+"=") }

func (v *Verb) optionNames() (names []string) {
	for part := range strings.SplitSeq(v.usage, "[") {
		if name, _, isOption := strings.Cut(part, "="); isOption && !strings.Contains(name, " ") {
			names = append(names, name)
		}
	}
	return names
}

// Complete returns the lines that a half-typed one may become, and the usage of its command.
func Complete(line string, ids, labels []string) (lines []string, usage string) {
	lastWord := strings.LastIndex(line, " ") + 1
	name, _, _ := strings.Cut(line, " ")
	var candidates []string
	if lastWord == 0 {
		candidates = lowerNames(verbs)
	} else if v, err := findVerb(name); err == nil {
		candidates = v.completions(ids, labels)
		usage = v.usage
	}
	typed := line[lastWord:]
	for _, candidate := range candidates {
		if strings.HasPrefix(candidate, typed) && candidate != typed {
			lines = append(lines, line[:lastWord]+candidate)
		}
	}
	return lines, usage
}

// completions lists the words that the command takes. Each name= comes before all name=value.
func (v *Verb) completions(ids, labels []string) (words []string) {
	if v.traits.has(takesID) {
		words = prefixedWords("", ids)
	}
	if v.traits.has(takesLabel) {
		words = prefixedWords("", labels)
	}
	words = append(words, v.keywords...)
	var withValues []string
	for _, form := range v.forms() {
		name, values, isOption := strings.Cut(form, "=")
		if !isOption {
			words = append(words, literals(form)...)
			continue
		}
		choices := literals(values)
		switch values {
		case "Q":
			choices = labels
		case "S,S":
			choices = lowerNames(queue.Statuses())
		}
		words = append(words, name+"=")
		withValues = append(withValues, prefixedWords(name+"=", choices)...)
	}
	return append(words, withValues...)
}

// forms returns the words of the usage, such as "on|off" and "limit=N", and then those of the command's filter.
func (v *Verb) forms() []string {
	forms := strings.FieldsFunc(v.Arguments, func(r rune) bool { return strings.ContainsRune(" []", r) })
	var withValue []string
	for _, term := range filter.Terms(v.filters) {
		if term.Value == "" {
			forms = append(forms, term.Name)
		} else {
			choices := strings.ToLower(strings.Join(term.Choices(), "|"))
			withValue = append(withValue, term.Name+"="+cmp.Or(choices, term.Value))
		}
	}
	return append(forms, withValue...)
}

// literals returns those alternatives of a form that are written as they are. Capitals stand for a value.
func literals(form string) []string {
	return slices.DeleteFunc(strings.Split(form, "|"), func(s string) bool { return s == "" || s != strings.ToLower(s) })
}

func prefixedWords(prefix string, values []string) (words []string) {
	for _, value := range values {
		words = append(words, prefix+text.Word(value))
	}
	return words
}

// lowerNames returns the values of an enum as the command language writes them.
func lowerNames[T fmt.Stringer](values []T) (names []string) {
	for _, value := range values {
		names = append(names, strings.ToLower(value.String()))
	}
	return names
}
