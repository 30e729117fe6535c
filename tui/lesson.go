package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
)

// lessonState is a lesson or script being played on a stage of its own.
type lessonState struct {
	lessons.Lesson
	player  *lessons.Player // for jobs only
	beat    lessons.Beat
	guesses []int // one for each step so far
	playing bool
	waited  int // ticks on this beat
}

func (m *model) chooseLesson() {
	course := lessons.All()
	var titles []string
	for _, l := range course {
		titles = append(titles, l.Title)
	}
	cursor := 0
	if m.lesson != nil {
		cursor = min(slices.Index(titles, m.lesson.Title)+1, len(titles)-1)
	}
	m.overlay = &menu{title: "Lessons, of two or three minutes each", options: titles, cursor: cursor,
		choose: func(i int) { m.openLesson(course[i], false, nil) }}
}

// openLesson plays a lesson in a new store, with the guesses given or for one step.
func (m *model) openLesson(lesson lessons.Lesson, play bool, guesses []int) {
	m.do(func(context.Context) (func(), error) {
		store, err := engine.Open(engine.Options{})
		return func() {
			guest := m.newStage(script.NewWorld(store, nil))
			guest.close, guest.sourceChosen = store.Close, true
			m.enter(guest)
			m.show("queues")
			m.lesson = &lessonState{Lesson: lesson, player: lessons.NewPlayer(lesson, guest.session), playing: play}
			if len(guesses) == 0 {
				guesses = []int{lessons.NoGuess}
			}
			m.lesson.step(m, guesses...)
		}, err
	})
}

func (l *lessonState) step(m *model, guesses ...int) {
	s := m.stage
	m.do(func(ctx context.Context) (_ func(), err error) {
		var beat lessons.Beat
		var pane string
		var before uint64
		for i := 0; i < len(guesses) && err == nil; i++ {
			before = s.world.Engine.Seq()
			beat, err = l.player.Step(ctx, guesses[i])
			pane = cmp.Or(beat.Pane, pane)
		}
		source, seq := s.session.Source(), s.world.Engine.Seq()
		return func() {
			l.beat, l.guesses, l.waited, l.playing = beat, append(l.guesses, guesses...), 0, l.playing && !beat.Done
			m.setSource(source)
			if s.report = (report{seq: seq}); beat.Result != nil {
				s.calm = before
				m.present([]script.Result{*beat.Result}, seq)
			}
			if pane != "" {
				m.show(pane)
			}
		}, err
	})
}

// tick leaves each beat up for as long as it takes to read. It counts ticks, not time, so frames repeat.
func (l *lessonState) tick(m *model) {
	if l == nil || !l.playing {
		return
	}
	const leastTicks, lettersPerTick = 10, 3
	letters := len(l.beat.Verdict) + len(fmt.Sprint(l.beat.Choices, m.report.lines))
	if l.beat.Result == nil {
		letters += len(l.beat.Caption)
	}
	if len(l.beat.Choices) > 0 {
		letters += 30 * lettersPerTick // three seconds to guess
	}
	if l.waited++; l.waited >= leastTicks+letters/lettersPerTick {
		l.step(m, lessons.NoGuess)
	}
}

func (l *lessonState) bindings() []binding {
	next := key("space", "next", "the next step; after the last, the list of lessons", func(m *model) {
		switch {
		case l.beat.Done && l.InCourse:
			m.chooseLesson()
		case !l.beat.Done && m.rewound == nil:
			l.step(m, lessons.NoGuess)
		}
	})
	all := []binding{next,
		key("B backspace", "back", "the step before", func(m *model) { m.openLesson(l.Lesson, false, l.guesses[:len(l.guesses)-1]) }),
		key("A", "play", "play by itself, or pause", func(*model) { l.playing = !l.playing && !l.beat.Done }),
		key("X", "leave", "leave, and return to your own store", func(m *model) { m.enter(m.home) }),
	}
	choices := min(9, len(l.beat.Choices))
	if choices == 0 {
		return all
	}
	// A digit that is no choice must not change the pane either, since those that are cannot change it back.
	var digits []binding
	for i := range 9 {
		digits = append(digits, key(fmt.Sprint(i+1), "", "guess", func(m *model) {
			if i < choices {
				l.step(m, i)
			}
		}))
	}
	digits[0].shown, digits[0].hint, all[0].hint = fmt.Sprint("1-", choices), "answer", "skip"
	return append(digits, all...)
}

// frame puts the narration around the lines of the last result.
func (l *lessonState) frame(r report, result []string, width int) (box, []string) {
	b := l.beat
	frame := box{title: l.Title, corner: fmt.Sprintf("%d%%", 100*b.Line/max(b.Lines, 1))}
	var lines []string
	switch {
	case b.Verdict != "":
		for _, line := range wrap([]string{b.Verdict}, width) {
			lines = append(lines, map[bool]func(...string) string{false: green.Render, true: yellow.Render}[b.Wrong](line))
		}
	case b.Caption == "":
	case r.title == "" || len(b.Choices) > 0 || len(wrap([]string{b.Caption}, width))+len(result)+len(b.Earlier) < 5:
		lines = wrap([]string{b.Caption}, width)
	}
	for i, choice := range b.Choices {
		lines = append(lines, wrap([]string{"  " + accent.Bold(true).Render(fmt.Sprint(i+1)) + " " + choice}, width)...)
	}
	if r.title != "" {
		const most = 6
		commands := []string{r.title}
		if b.Result != nil && b.Result.Command == r.title {
			commands = slices.Concat(b.Earlier[max(0, len(b.Earlier)-most):], commands)
		}
		for _, line := range wrap([]string{":" + strings.Join(commands, "  :")}, width) {
			lines = append(lines, bold.Render(line))
		}
		lines = append(lines, result...)
	}
	switch {
	case b.Done:
		if frame.foot = "the end"; b.Asked > 0 {
			frame.foot += fmt.Sprintf(": %d of %d right", b.Right, b.Asked)
		}
		if l.InCourse {
			frame.foot += " · space lists the lessons"
		}
	case len(b.Choices) > 0:
		frame.foot = "a digit answers, and runs " + bold.Render(b.Next)
	case b.Next != "":
		frame.foot = "space runs " + bold.Render(b.Next)
	}
	return frame, lines
}
