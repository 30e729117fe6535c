package panes

import (
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// output shows what the attached connector prints, beside its calls.
type output struct{ calls calls }

var wholeOutputKey = pane.Key("show the connector's output, to scroll and search it", "|")

// Available implements pane.Optional.
func (p *output) Available(c pane.Context) bool { return c.Connector != nil }

// Badge implements pane.Badged.
func (p *output) Badge(c pane.Context) string {
	if status := c.Connector.Status(); status.State == harness.Exited && status.Exit != 0 {
		return "(!)"
	}
	return ""
}

func (p *output) Explain(c pane.Context) pane.Explanation {
	if explanation := p.calls.Explain(c); explanation.Pinned {
		return explanation
	}
	return pane.Tell("Output", "Press C to run your connector, and again to stop it. Press B first to hold its "+
		"requests at a breakpoint, or * to inject a fault.")
}

// callsRoom is the part of the pane that the calls get: the left on a wide screen, and otherwise the top.
func callsRoom(c pane.Context) pane.Context {
	if c.Width >= previewFromWidth {
		c.Width = min(c.Width*3/5, previewFromWidth-1) // the output takes the place of the preview
	} else {
		c.Height = (c.Height + 1) / 2
	}
	return c
}

func (p *output) Read(c pane.Context) pane.Reading { return p.calls.Read(callsRoom(c)) }

func (p *output) Update(c pane.Context, event pane.Event) pane.Msg {
	return p.calls.Update(callsRoom(c), event)
}

func (p *output) Actions(c pane.Context) []pane.Action {
	const linesShown = 10_000
	whole := pane.On(wholeOutputKey, "all output", func() pane.Msg {
		return dialog.NewPager("Output", c.Connector.Output(linesShown))
	})
	return append([]pane.Action{whole}, p.calls.Actions(c)...)
}

func (p *output) View(c pane.Context) []string {
	room := callsRoom(c)
	list := p.calls.View(room)
	if room.Width < c.Width {
		return ui.Beside(list, outputBox(c.Connector, c.Width-room.Width, c.Height))
	}
	return append(list, outputBox(c.Connector, c.Width, c.Height-room.Height)...)
}

func outputBox(connector *harness.Connector, width, height int) []string {
	status, style := connector.Status(), ui.Dim
	if status.State == harness.Running {
		style = ui.Good
	} else if status.State == harness.Exited && status.Exit != 0 {
		style = ui.Bad
	}
	rows := height - ui.BoxLines
	lines := ui.Wrap(width-ui.BoxColumns, connector.Output(rows)...)
	box := ui.Box{Title: "Output", TopRight: style.Render(status.String())}
	return box.Draw(lines[max(0, len(lines)-rows):], width, height)
}
