package script

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

// Verb documents a command. Its options and their completions are read from Arguments.
type Verb struct {
	Name, Arguments, Help string
	Group                 string
}

// Usage shows how the command is written.
func (v Verb) Usage() string { return strings.TrimSpace(v.Name + " " + v.Arguments) }

type verb struct {
	Verb
	options []string
	build   func(*args) action
}

func (v *verb) String() string { return v.Name }

var optionPattern = regexp.MustCompile(`([a-z-]+)=([a-z_|]*)`)

func declare(usage, help string, build func(*args) action) *verb {
	v := &verb{build: build, Verb: Verb{Help: help}}
	v.Name, v.Arguments, _ = strings.Cut(usage, " ")
	for _, match := range optionPattern.FindAllStringSubmatch(v.Arguments, -1) {
		v.options = append(v.options, match[1])
	}
	return v
}

var allVerbs = sync.OnceValue(func() (all []*verb) {
	for _, group := range []struct {
		name  string
		verbs []*verb
	}{
		{"Queue", queueVerbs()}, {"Looking", lookVerbs()}, {"Repository", repositoryVerbs()},
		{"Debugging", debugVerbs()}, {"Record and replay", recordVerbs()}, {"Narration", narrationVerbs()},
	} {
		for _, v := range group.verbs {
			v.Group = group.name
		}
		all = append(all, group.verbs...)
	}
	return all
})

func findVerb(name string) (*verb, error) {
	if i := slices.IndexFunc(allVerbs(), func(v *verb) bool { return v.Name == name }); i >= 0 {
		return allVerbs()[i], nil
	}
	if strings.EqualFold(name, "deleteQueueItems") {
		return nil, errors.New("deleteQueueItems is called sweep here")
	}
	return text.Choose("command", name, allVerbs())
}

// Verbs lists the commands, group by group.
func Verbs() (verbs []Verb) {
	for _, v := range allVerbs() {
		verbs = append(verbs, v.Verb)
	}
	return verbs
}

var keywordPattern = regexp.MustCompile(`(?:^|[ |\[])([a-z0-9][a-z0-9-]*)\b(=?)`)

// Complete returns the lines that a half-typed one may become, and the usage of its command.
func Complete(line string, ids, labels []string) (lines []string, usage string) {
	cut := strings.LastIndex(line, " ") + 1
	var words []string
	name, _, _ := strings.Cut(line, " ")
	if v, err := findVerb(name); cut == 0 {
		for _, v := range allVerbs() {
			words = append(words, v.Name)
		}
	} else if err == nil {
		words, usage = v.words(ids, labels), v.Usage()
	}
	for _, w := range words {
		if strings.HasPrefix(w, line[cut:]) && w != line[cut:] {
			lines = append(lines, line[:cut]+w)
		}
	}
	return lines, usage
}

func (v *verb) words(ids, labels []string) (words []string) {
	add := func(prefix string, values ...string) {
		for _, value := range values {
			words = append(words, prefix+text.Word(value))
		}
	}
	if strings.Contains(v.Arguments, "ID") {
		add("", ids...)
	}
	if v.Arguments == "QUEUE" {
		add("", labels...)
	}
	arguments := v.Arguments
	if strings.Contains(arguments, "FILTER") {
		subjects := map[string]filter.Subject{"calls": filter.Calls, "break": filter.Requests, "fault": filter.Requests}
		for _, term := range filter.Terms(cmp.Or(subjects[v.Name], filter.Items)) {
			arguments += " " + strings.TrimSuffix(term.Name+"="+term.Value, "=")
		}
	}
	for _, match := range keywordPattern.FindAllStringSubmatch(optionPattern.ReplaceAllString(arguments, "$1="), -1) {
		words = append(words, match[1]+match[2])
	}
	for _, match := range optionPattern.FindAllStringSubmatch(arguments, -1) {
		switch option := match[1] + "="; {
		case option == "queue=":
			add(option, labels...)
		case option == "status=":
			add(option, "error", "modified", "new_item", "accepted")
		case option == "op=":
			add(option, "push", "poll", "index", "delete", "sweep", "unreserve", "get")
		case match[2] != "":
			add(option, strings.Split(match[2], "|")...)
		}
	}
	return words
}
