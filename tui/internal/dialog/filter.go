package dialog

import (
	"strings"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/pane"
)

// Filter returns a prompt that changes a filter as the user types.
func Filter(subject filter.Subject, current *filter.Filter, labels []string) *Prompt {
	verb, example := "list ", "status=error or reserved"
	if subject == filter.Calls {
		verb, example = "calls ", "op=sweep or refused"
	}
	set := func(line string) error {
		parsed, err := script.ParseSearch(subject, line)
		if err == nil {
			*current = parsed
		}
		return err
	}
	return NewPrompt(Question{
		Sign:  "/",
		Title: "Filter",
		Start: current.String(),
		Help:  "Type part of an id, or words such as " + example + ". ! negates a word.",
		Complete: func(line string) ([]string, string) {
			completions, _ := script.Complete(verb+line, nil, labels)
			for i := range completions {
				completions[i] = strings.TrimPrefix(completions[i], verb)
			}
			return completions, ""
		},
		Changed: func(line string) { _ = set(line) }, // a half-typed word leaves the last filter in force
		Accept:  func(line string) (pane.Msg, error) { return nil, set(line) },
	})
}
