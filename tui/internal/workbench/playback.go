package workbench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/repo"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// playback is a lesson or a script being played in a workspace of its own.
type playback struct {
	pace
	lesson    lessons.Lesson
	workspace *workspace
	player    *lessons.Player // for jobs only
	beat      lessons.Beat
	guesses   []int // one for each step so far
	failures  []script.Result
	waited    int // ticks on this beat
	// newCaption says that the last beat had another caption.
	newCaption bool
	// mustAnswer is set when the user has tried to step past an open question.
	mustAnswer bool
	// typed counts the ticks for which the next command has been typed, and still those since the drawing came to rest.
	typed, still int
	// captionLines is the room that the lesson's longest caption needs, on a screen as wide as captionsWidth.
	captionLines, captionsWidth int
}

// pace says how a playback moves on by itself.
type pace struct {
	playing bool
	speed   float64 // 0 is 1
	exit    bool    // at the end
	// presenting lays the screen out for an audience. With typing, each command is then typed before it runs.
	presenting, typing bool
	showsKeys          bool // even while presenting
}

func (o Options) pace() pace {
	return pace{playing: o.Play, speed: o.Speed, exit: o.Exit, presenting: o.Present, typing: o.Motion}
}

func startLesson(lesson lessons.Lesson, p pace) pane.Job { return replay(lesson, p, lessons.NoGuess) }

// replay plays a lesson from its start in a new store, one step for each guess.
func replay(lesson lessons.Lesson, p pace, guesses ...int) pane.Job {
	return func(ctx context.Context) (pane.Msg, error) {
		store, err := engine.Open(engine.Options{})
		if err != nil {
			return nil, err
		}
		w := newWorkspace(app.New(store))
		w.close, w.sourceChosen = store.Close, true
		if !lesson.UsesSample() {
			w.app.SetSample(repo.Tree{}) // it would stand in the drawing for nothing
		}
		p.speed = cmp.Or(p.speed, 1)
		next := &playback{pace: p, lesson: lesson, workspace: w, player: lessons.NewPlayer(lesson, w.session)}
		next.player.OpensStill = p.presenting
		stepped, err := next.steps(guesses...)(ctx)
		return pane.Batch{enterLesson{next}, stepped}, err
	}
}

// step goes on from the lesson's own state: whatever the user has tried meanwhile is dropped, so that it cannot spoil
// the next question.
func (p *playback) step(guess int) pane.Job {
	if p.workspace.commandsRun > 0 {
		return replay(p.lesson, p.pace, append(slices.Clone(p.guesses), guess)...)
	}
	return p.steps(guess)
}

func (p *playback) steps(guesses ...int) pane.Job {
	w := p.workspace
	return func(ctx context.Context) (_ pane.Msg, err error) {
		var beat lessons.Beat
		var lastPane string
		var before uint64
		var failures []script.Result
		for i := 0; i < len(guesses) && err == nil; i++ {
			before = w.app.Engine.Seq()
			beat, err = p.player.Step(ctx, guesses[i])
			lastPane = cmp.Or(beat.Pane, lastPane)
			// A diff that finds differences is what a demo wants to show.
			if beat.Result != nil && beat.Result.Failed() && beat.Result.Diff == nil {
				failures = append(failures, *beat.Result)
			}
		}
		beat.Pane = lastPane
		before = max(before, w.app.SampleCalls().Last) // the sample is where a demo starts, and no part of it
		source := w.session.Source()
		return pane.Apply(func() pane.Msg {
			p.newCaption = beat.Caption != p.beat.Caption
			p.beat, p.waited, p.mustAnswer = beat, p.typed, false // the caption was up during the typing
			p.typed, p.still = 0, 0
			p.guesses = append(p.guesses, guesses...)
			p.failures = append(p.failures, failures...)
			if !p.onlyPauses() {
				w.panel = panel{explainedSeq: w.app.Engine.Seq()}
			}
			shown := pane.Batch{w.setSource(source), p.show(before)}
			if beat.Result != nil {
				return pane.Batch{leaveSimulation{}, shown}
			}
			return shown
		}), err
	}
}

// onlyPauses reports whether the beat leaves the screen as it is.
func (p *playback) onlyPauses() bool {
	return p.beat.Pause > 0 && p.beat.Result == nil && !p.newCaption
}

// show puts the beat on the screen. Its commands began after the call numbered before.
func (p *playback) show(before uint64) (msgs pane.Batch) {
	if p.beat.Pane != "" {
		msgs = append(msgs, pane.Show(p.beat.Pane))
	}
	if p.beat.Result != nil {
		msgs = append(msgs, present([]script.Result{*p.beat.Result}, before))
	}
	if p.beat.Simulation != nil {
		msgs = append(msgs, pane.Simulate{Options: *p.beat.Simulation, Speed: p.speed * p.beat.Speed})
	}
	if p.beat.Done && p.lesson.InCourse && !p.playing {
		msgs = append(msgs, lessonDone{p.lesson})
	}
	return msgs
}

// tick leaves each beat up for as long as it takes to read, the last one too, and until the drawing has come to rest.
func (p *playback) tick(onScreen *workspace) pane.Msg {
	const restTicks = 7
	if p.typed > 0 {
		return p.typeOn()
	}
	if !p.playing || onScreen.playing() {
		return nil
	}
	p.waited++
	p.still++
	if onScreen.moving() {
		p.still = -restTicks
	}
	switch {
	case p.still < 0, float64(p.waited)*p.speed*p.beat.Speed < float64(p.readingTicks()):
		return nil
	case !p.beat.Done:
		return p.goOn()
	case p.exit:
		return quit{}
	}
	p.playing = false
	return nil
}

// goOn takes the next step, after typing its command if that is to be seen.
func (p *playback) goOn() pane.Msg {
	if p.presenting && p.typing && p.typed == 0 && p.beat.Coming.Command != "" {
		p.typed = 1
		return nil
	}
	return p.step(lessons.NoGuess)
}

func (p *playback) readingTicks() int {
	const least, toGuess = pane.TicksPerSecond, 3 * pane.TicksPerSecond
	beat := p.beat
	read := slices.Concat([]string{beat.Verdict}, beat.Choices, beat.Picture)
	if p.newCaption {
		read = append(read, beat.Caption)
	}
	lettersPerSecond := 30
	if p.presenting {
		lettersPerSecond = 21 // an audience also watches the drawing
	}
	const mostLetters = 600 // more does not fit the panel
	letters := min(countLetters(read)+p.resultLetters(), mostLetters)
	ticks := int(beat.Pause/tickLength) + letters*pane.TicksPerSecond/lettersPerSecond
	if letters > 0 || beat.Pause == 0 {
		ticks += least
	}
	if len(beat.Choices) > 0 {
		ticks += toGuess
	}
	return ticks
}

// resultLetters is how much of a result is read. Outside the course, a change is seen in the pane and only glanced at.
func (p *playback) resultLetters() int {
	const glance = 45
	result := p.beat.Result
	if result == nil {
		return 0
	}
	letters := countLetters(slices.Concat(result.Text, result.Guesses))
	switch changes := result.Seq != 0 || result.Touched != ""; {
	case p.lesson.InCourse || !changes:
		return letters
	case p.presenting && p.beat.Caption != "":
		return 0
	}
	return min(letters, glance)
}

func countLetters(texts []string) int { return utf8.RuneCountInString(strings.Join(texts, "")) }

// A lesson has a store of its own, so its space bar cannot change the user's data.
var lessonStepKey = pane.Key("take the next step; after the last, list the lessons", " ", "n")

func (p *playback) actions(onScreen *workspace) []pane.Action {
	changeSpeed := func(factor float64) func() pane.Msg {
		return func() pane.Msg {
			p.speed = max(script.SlowestSpeed, min(p.speed*factor, script.FastestSpeed))
			return nil
		}
	}
	next := pane.On(lessonStepKey, "next", func() pane.Msg { return p.next(onScreen) })
	play := pane.On(pane.PlayKey, "play", func() pane.Msg {
		p.playing = !p.playing && !p.beat.Done
		return nil
	})
	if p.playing {
		play.Hint = "pause"
	}
	var answers []pane.Action
	if len(p.beat.Choices) > 0 {
		next.Hint = ""
		answers = append(answers, p.answerActions()...)
	}
	return append(answers,
		next,
		pane.On(pane.BackKey, "back", func() pane.Msg {
			paused := p.pace
			paused.playing, paused.exit = false, false
			return replay(p.lesson, paused, p.guesses[:max(1, len(p.guesses)-1)]...)
		}),
		play,
		pane.On(pane.FasterKey, "", changeSpeed(2)),
		pane.On(pane.SlowerKey, "", changeSpeed(0.5)),
		pane.On(pane.LeaveKey, "leave", pane.Send(pane.Leave{})),
	)
}

// answerActions takes every digit: one that changed the pane could not always change it back.
func (p *playback) answerActions() (actions []pane.Action) {
	for i, digit := range tabDigits {
		actions = append(actions, pane.On(pane.Key("answer", string(digit)), "", func() pane.Msg {
			if i >= len(p.beat.Choices) {
				p.mustAnswer = true
				return nil
			}
			return p.step(i)
		}))
	}
	actions[0].Hint, actions[0].HintKey = "answer", p.answerKeys()
	return actions
}

func (p *playback) answerKeys() string { return fmt.Sprint("1-", min(len(p.beat.Choices), 9)) }

func (p *playback) next(onScreen *workspace) pane.Msg {
	switch {
	case len(p.beat.Choices) > 0:
		p.mustAnswer = true
	case p.beat.Done && p.lesson.InCourse:
		return showLessons{}
	case !p.beat.Done:
		onScreen.rewoundTo = nil
		return p.goOn()
	}
	return nil
}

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
	return append(lines, p.choices(width)...)
}

// choices has each key in brackets, so that it cannot be read as a part of the answer.
func (p *playback) choices(width int) (lines []string) {
	for i, choice := range p.beat.Choices {
		lines = append(lines, ui.Wrap(width, "  "+ui.Accent.Bold(true).Render(fmt.Sprintf("[%d]", i+1))+" "+choice)...)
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

func (p *playback) percent() string { return fmt.Sprintf("%d%%", 100*p.beat.Line/max(p.beat.Lines, 1)) }

func (p *playback) progress() string {
	percent := p.percent()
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
	} else if p.showsKeys {
		ending += " · X returns to the workbench, and L lists the lessons"
	}
	return ending
}
