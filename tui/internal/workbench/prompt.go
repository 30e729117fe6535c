package workbench

import (
	"strings"

	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
)

// commandPrompt is the prompt after a colon.
type commandPrompt struct{ history []string }

func (p *commandPrompt) open(w *workspace, start string) *dialog.Prompt {
	var ids []string
	if lister, ok := w.tab().Pane.(pane.IDLister); ok {
		ids = lister.VisibleIDs()
	}
	labels := w.now.LabelNames()
	return dialog.NewPrompt(dialog.Question{
		Sign:     ":",
		Title:    "Command",
		Start:    start,
		History:  p.history,
		Complete: func(line string) ([]string, string) { return script.Complete(line, ids, labels) },
		Accept:   p.accept,
	})
}

func (p *commandPrompt) accept(line string) (pane.Msg, error) {
	switch strings.TrimSpace(line) {
	case "q", "quit":
		return askToQuit{}, nil
	case "help":
		return showHelp{}, nil
	}
	command, err := script.ParseLine(line)
	if err != nil || command.Verb == "" {
		return nil, err
	}
	p.history = append(p.history, command.Text)
	return pane.Run{line}, nil
}
