package workbench

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// stage is the screen for an audience: the caption, the pane, and the command with its result.
type stage struct {
	above, below []string
	paneHeight   int
}

func (m *model) presenting() bool { return m.lesson != nil && m.lesson.presenting }

func (s stage) around(pane []string) []string { return slices.Concat(s.above, pane, s.below) }

func (m *model) stage() stage {
	const leastPane, leastResult = 8, 2
	p := m.lesson
	width, height := max(m.terminal.width, MinWidth), max(m.terminal.height, MinHeight)
	inner := width - ui.BoxColumns
	var keys []string
	if p.showsKeys {
		keys = []string{hintsOf(p.actions(m.current), width)}
	}
	caption := slices.Concat(p.picture(inner), p.spoken(inner))
	box := ui.Box{Title: p.lesson.Title, TopRight: ui.Dim.Render(p.percent())}
	if p.beat.Done && !p.playing {
		box.TopRight = ui.Dim.Render("the end")
	}
	if p.showsKeys || len(p.beat.Choices) > 0 {
		box.BottomRight = p.whatNext()
	}
	if len(p.beat.Picture) > 0 {
		return stage{above: box.Draw(caption, width, height-len(keys)), below: keys}
	}
	room := height - len(keys) - leastPane
	above := box.Draw(caption, width, min(max(len(caption), p.roomForCaptions(inner))+ui.BoxLines, room-1))
	below := p.console(m.current, inner)
	for len(below) < 1+leastResult {
		below = append(below, "")
	}
	below = below[:min(len(below), room-len(above))]
	for i, line := range below {
		below[i] = ui.Fit("  "+line, width)
	}
	below = append(below, keys...)
	return stage{above: above, below: below, paneHeight: height - len(above) - len(below)}
}

// roomForCaptions is the same throughout a lesson, so that the pane stays in its place.
func (p *playback) roomForCaptions(width int) int {
	const most = 4
	if p.captionsWidth != width {
		p.captionLines, p.captionsWidth = 1, width
		for _, caption := range p.lesson.Captions() {
			p.captionLines = min(max(p.captionLines, len(ui.Wrap(width, caption))), most)
		}
	}
	return p.captionLines
}

// caption is the one on screen. That of the next step appears as its command is typed.
func (p *playback) caption() string {
	if p.typed > 0 {
		return p.beat.Coming.Caption
	}
	return p.beat.Caption
}

// spoken is the caption with any choices, or the verdict on a guess.
func (p *playback) spoken(width int) []string {
	if p.beat.Verdict != "" && p.typed == 0 {
		return p.narration(width, 0)
	}
	return append(ui.Paint(ui.Bold.Render, ui.Wrap(width, p.caption())), p.choices(width)...)
}

// console is the command as far as it has been typed, or else the last command and its result.
func (p *playback) console(onScreen *workspace, width int) []string {
	prompt := ui.Accent.Bold(true).Render(":")
	if p.typed > 0 {
		command := []rune(p.beat.Coming.Command)
		typed := string(command[:min(len(command), p.typed*len(command)/p.typingTicks())])
		return []string{prompt + ui.Accent.Render(typed) + ui.Inverse.Render(" ")}
	}
	shown := onScreen.panel.shown
	if shown == nil || onScreen.panel.followed {
		return nil
	}
	style := ui.Dim
	if shown.Bad {
		style = ui.Bad
	}
	result := slices.Concat(shown.Lines, shown.Warnings)
	if last := p.beat.Result; last != nil && !last.IsList() {
		result = []string{strings.Join(result, " ")}
	}
	command := prompt + ui.Accent.Render(strings.TrimPrefix(p.commandsShown(shown.Title), ":"))
	return append([]string{command}, ui.Paint(style.Render, ui.Wrap(width, result...))...)
}

// typingTicks is how long the next command takes to type.
func (p *playback) typingTicks() int {
	const lettersPerTick, most = 2, pane.TicksPerSecond
	letters := countLetters([]string{p.beat.Coming.Command})
	return max(1, int(float64(min(letters/lettersPerTick, most))/(p.speed*p.beat.Speed)))
}

func (p *playback) typeOn() pane.Msg {
	const restTicks = 2
	if p.typed >= p.typingTicks()+restTicks {
		return p.step(lessons.NoGuess)
	}
	p.typed++
	return nil
}
