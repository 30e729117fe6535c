package workbench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// content is the lesson's panel: the narration around the last result. A simulation's calls would flicker there.
func (p *playback) content(width int) (ui.Box, []string) {
	const roomForBoth = 7
	box := ui.Box{Title: p.Lesson.Title, TopRight: p.percent(), BottomRight: p.whatNext()}
	if p.Play && p.Speed != 1 {
		box.TopRight = ui.Good.Render(fmt.Sprintf("▸ playing ×%g", p.Speed)) + " " + box.TopRight
	} else if p.Play {
		box.TopRight = ui.Good.Render("▸ playing") + " " + box.TopRight
	}
	var commands, result []string
	if shown := p.m.Current.Panel.Result; shown != nil {
		commands, result = ui.Bold.Wrap(width, p.commandsShown(shown.Title)), shown.Wrap(width)
	}
	// A caption that has been read goes if the result needs the room.
	caption := ui.Wrap(width, p.beat.Caption)
	crowded := !p.newCaption && len(result) > 0 && len(caption)+len(result)+len(p.beat.Earlier) >= roomForBoth
	if crowded || p.beat.Caption == "" {
		caption = nil
	}
	return box, slices.Concat(p.narration(width, caption), commands, result)
}

// narration has the picture, the caption or else the verdict on a guess, and the choices.
func (p *playback) narration(width int, caption []string) (lines []string) {
	beat := p.beat
	for _, line := range beat.Picture { // it is centred, and never wrapped
		lines = append(lines, strings.Repeat(" ", max(0, width-ui.Widest(beat.Picture))/2)+line)
	}
	switch {
	case beat.Verdict == "" || p.typed > 0:
		lines = append(lines, caption...)
	case beat.Wrong:
		lines = append(lines, ui.Warning.Wrap(width, beat.Verdict)...)
	default:
		lines = append(lines, ui.Good.Wrap(width, beat.Verdict)...)
	}
	for i, choice := range beat.Choices { // the brackets keep a key from being read as a part of the answer
		lines = append(lines, ui.Wrap(width, "  "+ui.Accent.Bold(true).Render(fmt.Sprintf("[%d]", i+1))+" "+choice)...)
	}
	return lines
}

// commandsShown adds the commands that ran together with the last, if that is the lesson's own.
func (p *playback) commandsShown(last string) string {
	const most = 6
	if p.beat.Result == nil || p.workspace.CommandsRun > 0 {
		return last
	}
	earlier := p.beat.Earlier[max(0, len(p.beat.Earlier)-most):]
	return ":" + strings.Join(append(slices.Clip(earlier), last), "  :")
}

func (p *playback) percent() string { return fmt.Sprintf("%d%%", 100*p.beat.Line/max(p.beat.Lines, 1)) }

func (p *playback) whatNext() string {
	switch beat := p.beat; {
	case beat.Done:
		return p.ending()
	case p.Play:
		return ""
	case p.mustAnswer:
		return ui.Warning.Render("answer first: press " + p.answerKeys())
	case p.workspace.CommandsRun > 0:
		return "the next step undoes what you tried"
	case len(beat.Choices) > 0:
		return "a digit answers, and runs " + ui.Bold.Render(beat.Next)
	case beat.Next != "":
		return "space runs " + ui.Bold.Render(beat.Next)
	}
	return "space goes on"
}

func (p *playback) ending() string {
	ending := "the end"
	if p.beat.Asked > 0 {
		ending += fmt.Sprintf(": %d of %d right", p.beat.Right, p.beat.Asked)
	}
	if p.Lesson.InCourse && !p.Play {
		ending += " · space lists the lessons"
	} else if p.showsKeys {
		ending += " · X returns to the workbench, and L lists the lessons"
	}
	return ending
}

// stage is the screen for an audience: above the pane the caption, and below it the command with its result.
func (p *playback) stage() (above, below []string) {
	const leastPane, leastConsole, mostForCaptions = 8, 3, 4
	width, room := p.m.Width, p.m.screenHeight()
	inner := width - ui.BoxColumns
	var footer []string
	if p.showsKeys {
		footer, room = []string{keys.Footer(p.actions(), width)}, room-1
	}
	box := ui.Box{Title: p.Lesson.Title, TopRight: ui.Dim.Render(p.percent())}
	if p.beat.Done && !p.Play {
		box.TopRight = ui.Dim.Render("the end")
	}
	if p.showsKeys || len(p.beat.Choices) > 0 {
		box.BottomRight = p.whatNext()
	}
	narration := p.narration(inner, ui.Bold.Wrap(inner, p.caption()))
	if len(p.beat.Picture) > 0 {
		return box.Draw(narration, width, room), footer
	}
	// The longest caption sets the height, so that the pane stays in its place.
	lines := len(narration)
	for _, caption := range p.captions {
		lines = max(lines, min(len(ui.Wrap(inner, caption)), mostForCaptions))
	}
	above = box.Draw(narration, width, min(lines+ui.BoxLines, room-leastPane-1))
	console := p.console(inner)
	below = make([]string, min(max(len(console), leastConsole), room-leastPane-len(above)))
	copy(below, console)
	return above, append(ui.Map(below, func(line string) string { return ui.Fit("  "+line, width) }), footer...)
}

// caption is the one on screen. That of the next step appears as its command is typed.
func (p *playback) caption() string {
	if p.typed > 0 {
		return p.beat.Coming.Caption
	}
	return p.beat.Caption
}

// console is the command as far as it has been typed, or else the last command and its result.
func (p *playback) console(width int) []string {
	prompt := ui.Accent.Bold(true).Render(":")
	if p.typed > 0 {
		command := []rune(p.beat.Coming.Command)
		typed := string(command[:min(len(command), p.typed*len(command)/p.typingTicks())])
		return []string{prompt + ui.Accent.Render(typed) + ui.Inverse.Render(" ")}
	}
	shown := p.m.Current.Panel.Result
	if shown == nil {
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
	return append([]string{command}, style.Wrap(width, result...)...)
}
