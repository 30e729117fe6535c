package workbench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/tui/internal/ui"
)

// content puts the narration around the last result.
func (p *playback) content(onScreen *workspace, width int) (ui.Box, []string) {
	box := ui.Box{Title: p.lesson.Title, TopRight: p.progress(), BottomRight: p.whatNext()}
	var commands, result []string
	// A simulation's calls would flicker under the caption.
	if shown := onScreen.panel.shown; shown != nil && !onScreen.panel.followed {
		commands = ui.Paint(ui.Bold.Render, ui.Wrap(width, p.commandsShown(shown.Title)))
		_, result = explanationContent(*shown, width)
	}
	return box, slices.Concat(p.picture(width), p.narration(width, len(result)), commands, result)
}

// picture is centred, and never wrapped.
func (p *playback) picture(width int) []string {
	indent := strings.Repeat(" ", max(0, width-ui.Widest(p.beat.Picture))/2)
	return ui.Paint(func(line string) string { return indent + line }, p.beat.Picture)
}

// narration drops a caption that has been read if the result needs the room.
func (p *playback) narration(width, resultLines int) (lines []string) {
	const roomForBoth = 7
	beat := p.beat
	caption := ui.Wrap(width, beat.Caption)
	switch {
	case beat.Verdict != "" && beat.Wrong:
		lines = ui.Paint(ui.Warning.Render, ui.Wrap(width, beat.Verdict))
	case beat.Verdict != "":
		lines = ui.Paint(ui.Good.Render, ui.Wrap(width, beat.Verdict))
	case beat.Caption == "":
	case p.newCaption || resultLines == 0 || len(caption)+resultLines+len(beat.Earlier) < roomForBoth:
		lines = caption
	}
	for i, choice := range beat.Choices {
		lines = append(lines, ui.Wrap(width, "  "+ui.Accent.Bold(true).Render(fmt.Sprint(i+1))+" "+choice)...)
	}
	return lines
}

// commandsShown adds the commands that ran together with the last, if that is the lesson's own.
func (p *playback) commandsShown(last string) string {
	const most = 6
	if p.beat.Result == nil || p.workspace.commandsRun > 0 {
		return last
	}
	earlier := p.beat.Earlier[max(0, len(p.beat.Earlier)-most):]
	return ":" + strings.Join(append(slices.Clip(earlier), last), "  :")
}

func (p *playback) progress() string {
	percent := fmt.Sprintf("%d%%", 100*p.beat.Line/max(p.beat.Lines, 1))
	switch {
	case p.playing && p.speed != 1:
		return ui.Good.Render(fmt.Sprintf("▸ playing ×%g", p.speed)) + " " + percent
	case p.playing:
		return ui.Good.Render("▸ playing") + " " + percent
	}
	return percent
}

func (p *playback) whatNext() string {
	switch beat := p.beat; {
	case beat.Done:
		return p.ending()
	case p.playing:
		return ""
	case p.mustAnswer:
		return ui.Warning.Render("answer first: press " + p.answerKeys())
	case p.workspace.commandsRun > 0:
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
	if p.lesson.InCourse && !p.playing {
		ending += " · space lists the lessons"
	}
	return ending
}
