package script

import (
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine/text"
)

var showVerb = &verb{
	name:     "show",
	operands: "PANE",
	help:     "Bring a pane to the front, by the name on its tab: queues, traversal, calls, doctor, sim and so on.",
	traits:   allowedInPast,
	parse: func(a *args) action {
		pane := strings.ToLower(a.required("the name of a pane"))
		if pane == "simulator" {
			pane = "sim"
		}
		return narrating(a, Cue{Kind: Show, Text: pane})
	},
}

// CheckPanes refuses a script that shows a pane with none of these names. Only the screen knows its panes.
func CheckPanes(commands []Command, names []string) error {
	for _, c := range commands {
		if c.Cue == nil || c.Cue.Kind != Show {
			continue
		}
		if _, err := text.Choose("pane", c.Cue.Text, names); err != nil {
			return fmt.Errorf("line %d: %w", c.Line, err)
		}
	}
	return nil
}
