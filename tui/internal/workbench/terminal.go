package workbench

import (
	"context"
	"io"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// The smallest screen that the workbench can draw on.
const (
	MinWidth  = 60
	MinHeight = 18
)

type terminal struct {
	out           io.Writer // nil if there is none
	mouse         bool
	width, height int // 0 until it has told its size
}

func (t terminal) tooSmall() bool { return t.width > 0 && (t.width < MinWidth || t.height < MinHeight) }

func (t terminal) enableMouse() tea.Cmd {
	if !t.mouse {
		return nil
	}
	return tea.EnableMouseCellMotion
}

// copy uses OSC 52, which also works over ssh. A terminal does not say whether it obeyed.
func (t terminal) copy(request pane.Copy) pane.Job {
	const shownWidth = 150
	return func(context.Context) (_ pane.Msg, err error) {
		if t.out != nil {
			_, err = io.WriteString(t.out, ansi.SetSystemClipboard(request.Text))
		}
		explanation := pane.Tell("Copy", "Sent "+request.What+" to the terminal's clipboard:", request.Text)
		explanation.Lines[1] = ui.Truncate(explanation.Lines[1], shownWidth)
		return explanation, err
	}
}
