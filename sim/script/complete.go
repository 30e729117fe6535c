package script

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

// Complete returns the lines that a half-typed one may become, and the usage of its command.
func Complete(line string, ids, labels []string) (lines []string, usage string) {
	lastWord := strings.LastIndex(line, " ") + 1
	name, _, _ := strings.Cut(line, " ")
	var candidates []string
	if lastWord == 0 {
		candidates = lowerNames(verbs)
	} else if v, err := findVerb(name); err == nil {
		candidates = v.completions(ids, labels)
		usage = v.usage()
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
func (v *verb) completions(ids, labels []string) (words []string) {
	if v.traits.has(takesID) {
		words = append(words, prefixedWords("", ids)...)
	}
	if v.traits.has(takesLabel) {
		words = append(words, prefixedWords("", labels)...)
	}
	words = append(words, v.keywords...)
	options := slices.Clone(v.options)
	for _, term := range filter.Terms(v.filters) {
		if term.Value == "" {
			words = append(words, term.Name)
		} else {
			options = append(options, option{name: term.Name, choices: term.Choices()})
		}
	}
	var withValues []string
	for _, o := range options {
		words = append(words, o.name+"=")
		if o.name == queueOption.name || o.name == queueAlias {
			withValues = append(withValues, prefixedWords(o.name+"=", labels)...)
		}
		for _, choice := range o.choices {
			withValues = append(withValues, o.name+"="+strings.ToLower(choice))
		}
	}
	return append(words, withValues...)
}

func prefixedWords(prefix string, values []string) (words []string) {
	for _, value := range values {
		words = append(words, prefix+text.Word(value))
	}
	return words
}
