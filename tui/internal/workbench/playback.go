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
	"github.com/indexq/indexq/tui/internal/config"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/panes"
)

// CheckScript refuses, before it plays, a script that shows a pane or runs a simulation that does not exist.
func CheckScript(lesson lessons.Lesson) error {
	if err := script.CheckPanes(lesson.Commands, panes.Names()); err != nil {
		return fmt.Errorf("%s: %w", lesson.Name, err)
	}
	for _, command := range lesson.Commands {
		if !command.IsCue(script.Simulate) {
			continue
		}
		if _, err := panes.SimulationConfig(*command.Cue.Simulation); err != nil {
			return fmt.Errorf("%s: line %d: %w", lesson.Name, command.Line, err)
		}
	}
	return nil
}

// showLessons puts the cursor on the first lesson that is not done.
func (m *model) showLessons() {
	all, done := lessons.All(), 0
	menu := &dialog.Menu{Title: "Lessons, of two or three minutes each", First: all[0].Number}
	for i, lesson := range all {
		mark := "  "
		if slices.Contains(m.lessonsDone, lesson.Name) {
			mark = "✓ "
			if done == i {
				menu.Cursor = (i + 1) % len(all)
			}
			done++
		}
		menu.Add(mark+lesson.Title, func() { m.play(Options{Lesson: &lesson, Present: m.options.Present}) })
	}
	menu.Note = fmt.Sprintf("%d of %d done", done, len(all))
	m.Dialog = menu
}

func (m *model) playStory() {
	m.play(Options{Lesson: new(lessons.Story()), Play: true, Present: true, showsKeys: true})
}

// playback is a lesson or a script being played in a workspace of its own. A simulation may lie over that.
type playback struct {
	Options   // the Lesson, and how it moves on by itself
	m         *model
	workspace *panes.Workspace
	player    *lessons.Player // for jobs only
	captions  []string        // all of the lesson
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
}

// play starts a lesson in a new store, in place of any other. It takes one step, or else one for each guess.
func (m *model) play(options Options, guesses ...int) {
	if len(guesses) == 0 {
		guesses = []int{lessons.NoGuess}
	}
	options.Speed = cmp.Or(options.Speed, 1)
	m.Current.Start(jobs.Short, func(ctx context.Context) (func(), error) {
		store, err := engine.Open(engine.Options{})
		if err != nil {
			return nil, err
		}
		w := m.NewWorkspace(app.New(store))
		w.Close, w.InLesson, w.Presenting, w.SourceChosen = store.Close, true, options.Present, true
		if !options.Lesson.UsesSample() {
			w.App.SetSample(repo.Tree{}) // it would stand in the drawing for nothing
		}
		p := &playback{Options: options, m: m, workspace: w, player: lessons.NewPlayer(*options.Lesson, w.Session)}
		p.player.OpensStill, p.captions = options.Present, options.Lesson.Captions()
		show, err := p.takeSteps(ctx, guesses...)
		return func() {
			m.LeaveAll()
			m.Enter(w)
			m.lesson = p
			show()
		}, err
	})
}

// step goes on from the lesson's own state: whatever the user has tried meanwhile is dropped, so that it cannot spoil
// the next question.
func (p *playback) step(guess int) {
	if p.workspace.CommandsRun > 0 {
		p.m.play(p.Options, append(slices.Clone(p.guesses), guess)...)
	} else {
		p.m.Current.Start(jobs.Short, func(ctx context.Context) (func(), error) { return p.takeSteps(ctx, guess) })
	}
}

func (p *playback) takeSteps(ctx context.Context, guesses ...int) (show func(), err error) {
	w := p.workspace
	var beat lessons.Beat
	var lastPane string
	var before uint64
	var failures []script.Result
	for i := 0; i < len(guesses) && err == nil; i++ {
		before = w.App.Engine.Seq()
		beat, err = p.player.Step(ctx, guesses[i])
		lastPane = cmp.Or(beat.Pane, lastPane)
		// A diff that finds differences is what a demo wants to show.
		if beat.Result != nil && beat.Result.Failed() && beat.Result.Diff == nil {
			failures = append(failures, *beat.Result)
		}
	}
	beat.Pane = lastPane
	before = max(before, w.App.SampleCalls().Last) // the sample is where a demo starts, and no part of it
	source := w.Session.Source()
	return func() {
		p.guesses, p.failures = append(p.guesses, guesses...), append(p.failures, failures...)
		w.SetSource(source)
		p.show(beat, before)
	}, err
}

// show puts a beat on the screen. Its commands began after the call numbered before.
func (p *playback) show(beat lessons.Beat, before uint64) {
	p.newCaption = beat.Caption != p.beat.Caption
	p.beat, p.waited, p.mustAnswer = beat, p.typed, false // the caption was up during the typing
	p.typed, p.still = 0, 0
	if onlyPauses := beat.Pause > 0 && beat.Result == nil && !p.newCaption; !onlyPauses {
		p.workspace.ResetPanel()
	}
	if beat.Result != nil {
		p.m.LeaveSimulation()
	}
	w := p.m.Current
	if beat.Pane != "" {
		w.ShowNamed(beat.Pane)
	}
	if beat.Result != nil {
		w.Present(before, *beat.Result)
	}
	if beat.Simulation != nil {
		w.Simulate(*beat.Simulation, p.Speed*beat.Speed)
	}
	if beat.Done && p.Lesson.InCourse && !p.Play {
		p.m.markDone(p.Lesson.Name)
	}
}

func (m *model) markDone(lesson string) {
	w := m.Current
	m.lessonsDone = append(m.lessonsDone, lesson)
	if !m.savesLessons {
		return
	}
	w.Start(jobs.Short, func(context.Context) (tell func(), _ error) {
		if err := config.SaveLessonDone(lesson); err != nil {
			tell = func() { w.Explain(describe.Problem("This lesson could not be noted as done", err)) }
		}
		return tell, nil
	})
}

// tick leaves each beat up for as long as it takes to read, the last one too, and until the drawing has come to rest.
func (p *playback) tick() {
	const restAfterTyping, restAfterMotion = 2, 7
	switch {
	case p.typed >= p.typingTicks()+restAfterTyping:
		p.step(lessons.NoGuess)
		return
	case p.typed > 0:
		p.typed++
		return
	case !p.Play || p.m.Current.SimulationPlays():
		return
	}
	p.waited++
	p.still++
	if p.m.Current.Moving() {
		p.still = -restAfterMotion
	}
	switch {
	case p.still < 0, float64(p.waited)*p.Speed*p.beat.Speed < float64(p.readingTicks()):
	case !p.beat.Done:
		p.goOn()
	case p.Exit:
		p.m.Quitting = true
	default:
		p.Play = false
	}
}

// goOn takes the next step, after typing its command if that is to be seen.
func (p *playback) goOn() {
	if p.Present && p.m.MotionOn && p.typed == 0 && p.beat.Coming.Command != "" {
		p.typed = 1
	} else {
		p.step(lessons.NoGuess)
	}
}

// typingTicks is how long the next command takes to type.
func (p *playback) typingTicks() int {
	const lettersPerTick, most = 2, panes.TicksPerSecond
	ticks := min(countLetters(p.beat.Coming.Command)/lettersPerTick, most)
	return max(1, int(float64(ticks)/(p.Speed*p.beat.Speed)))
}

func (p *playback) readingTicks() int {
	const least, toGuess = panes.TicksPerSecond, 3 * panes.TicksPerSecond
	const mostLetters = 600 // more does not fit the panel
	beat := p.beat
	letters := countLetters(slices.Concat(beat.Choices, beat.Picture)...) + countLetters(beat.Verdict) + p.resultLetters()
	if p.newCaption {
		letters += countLetters(beat.Caption)
	}
	lettersPerSecond := 30
	if p.Present {
		lettersPerSecond = 21 // an audience also watches the drawing
	}
	ticks := int(beat.Pause/tickLength) + min(letters, mostLetters)*panes.TicksPerSecond/lettersPerSecond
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
	letters := countLetters(result.Text...) + countLetters(result.Guesses...)
	switch changes := result.Seq != 0 || result.Touched != ""; {
	case p.Lesson.InCourse || !changes:
		return letters
	case p.Present && p.beat.Caption != "":
		return 0
	}
	return min(letters, glance)
}

func countLetters(texts ...string) int { return utf8.RuneCountInString(strings.Join(texts, "")) }

func (p *playback) actions() (answers []keys.Action) {
	changeSpeed := func(factor float64) func() {
		return func() { p.Speed = max(script.SlowestSpeed, min(p.Speed*factor, script.FastestSpeed)) }
	}
	// A lesson has a store of its own, so its space bar cannot change the user's data.
	next := keys.On("space n", "next", "take the next step; after the last, list the lessons", p.next)
	play := keys.Play.On("play", func() { p.Play = !p.Play && !p.beat.Done })
	if p.Play {
		play.Hint = "pause"
	}
	if len(p.beat.Choices) > 0 {
		next.Hint = ""
		answers = []keys.Action{keys.On(p.answerKeys(), "answer", "answer", nil)} // only for the footer
		// Every digit is taken: one that changed the pane could not always change it back.
		for i, digit := range "1234567890" {
			answers = append(answers, keys.On(string(digit), "", "answer", func() { p.answer(i) }))
		}
	}
	back := func() {
		paused := p.Options
		paused.Play, paused.Exit = false, false
		p.m.play(paused, p.guesses[:max(1, len(p.guesses)-1)]...)
	}
	return append(answers, next, keys.Back.On("back", back), play,
		keys.Faster.On("", changeSpeed(2)), keys.Slower.On("", changeSpeed(0.5)), p.m.leaveAction())
}

func (p *playback) answerKeys() string { return fmt.Sprint("1-", min(len(p.beat.Choices), 9)) }

func (p *playback) answer(choice int) {
	if choice < len(p.beat.Choices) {
		p.step(choice)
	} else {
		p.mustAnswer = true
	}
}

func (p *playback) next() {
	switch {
	case len(p.beat.Choices) > 0:
		p.mustAnswer = true
	case !p.beat.Done:
		p.m.Current.RewoundTo = nil
		p.goOn()
	case p.Lesson.InCourse:
		p.m.showLessons()
	}
}
