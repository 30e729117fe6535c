package workbench

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/sim/lessons"
)

const quiz = `
push a
ask "What does the poll return?"
choice "a" polled a
choice "nothing" polled
poll
say "That was all."`

func TestLessons(t *testing.T) {
	lesson := Options{Lesson: lessonOf(t, quiz)}
	playAll(t, []scenario{
		{name: "space does not skip a question", options: lesson, steps: []step{
			{keys: "   7", sees: see("What does the poll return?", "answer first: press 1-2")},
			{keys: "2", sees: see("Not quite")},
			{keys: " ", sees: see("0 of 1 right")},
		}},
		{name: "trying something does not spoil the question", options: lesson, steps: []step{
			{keys: " :poll<enter>", sees: see("Returned 1 item", "the next step undoes what you tried")},
			{keys: "1", sees: see("Right: a.")},
		}},
		{name: "back takes a step back", options: lesson, steps: []step{
			{keys: " 1b", sees: see("What does the poll return?")},
		}},
		{name: "the first lesson has the drawing", steps: []step{
			{keys: "L", cursorOn: " 0 ", sees: see("0 of ")},
			{keys: "0 ", sees: see("handbook NEW_ITEM", "[1 items.push]"), seesNo: see("eng/design.md", "v shows all")},
			{keys: " ", sees: see("[1] it removes the item")},
		}},
		{name: "a picture takes the place of the pane",
			options: Options{Lesson: lessonOf(t, "picture \"a  →  b\"\nsay Look")},
			steps:   []step{{sees: see("a  →  b"), seesNo: see("Labels of", "v shows all", "p push")}}},
	})
}

func TestAFinishedLessonIsTicked(t *testing.T) {
	d := start(t, Options{})
	d.keys("L0")
	for !d.model.lesson.beat.Done {
		if len(d.model.lesson.beat.Choices) > 0 {
			d.keys("1")
		} else {
			d.keys(" ")
		}
	}
	d.keys(" ")
	d.sees("✓ "+lessons.All()[0].Title, "1 of ")
	d.cursorOn(" 1 ")
}

// film plays a script, and returns all its screens and how long it lasts.
func film(t *testing.T, options Options) (screens string, length time.Duration) {
	options.Play = true
	d := start(t, options)
	frames, failures, err := d.Film()
	must(t, err)
	for _, frame := range frames {
		screens += ansi.Strip(frame.Screen) + "\n"
		length += frame.Duration
	}
	if len(failures) > 0 {
		t.Errorf("got the failure %s, want none", failures[0].Message)
	}
	return screens, length
}

func TestCuesShow(t *testing.T) {
	cases := []struct {
		name, script string
		shows        []string // in this order
	}{
		{"playing", "push a", see("▸ playing")},
		{"a caption beside a result", "caption Hello\npush a", see("Hello", ":push a")},
		{"a pause keeps the result", "push a\nshow calls\npause\npush b", see("[3 Calls]", "push b")},
		{"any pane", "show access\npush a\nshow simulator\npause", see("[6 Access]", "[5 Sim]")},
		{
			"a simulation, and then the script's own store",
			"simulate docs=20 bug=mass-sweep\nshow doctor\npause\nshow queues\npush mine",
			see("Stale documents", "warning  mass-sweep", "mine"),
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			screens, _ := film(t, Options{Lesson: lessonOf(t, c.script)})
			for _, want := range c.shows {
				_, later, found := strings.Cut(screens, want)
				if !found {
					t.Fatalf("got no further screen with %q, want %q in this order", want, c.shows)
				}
				screens = later
			}
		})
	}
}

func TestPace(t *testing.T) {
	const script = `say "twenty-nine letters are here."` + "\n"
	cases := []struct {
		name, script string
		speed        float64
		want         time.Duration
	}{
		{"reading time", script, 1, 1900 * time.Millisecond},
		{"pause", script + "pause 5s", 1, 6900 * time.Millisecond},
		{"the script's speed", "speed 2\n" + script, 1, time.Second},
		{"the user's speed", script, 0.5, 3800 * time.Millisecond},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if _, got := film(t, Options{Lesson: lessonOf(t, c.script), Speed: c.speed}); got != c.want {
				t.Errorf("it lasts %v, want %v", got, c.want)
			}
		})
	}
}

func TestExitAtTheEnd(t *testing.T) {
	for _, exit := range []bool{false, true} {
		d := start(t, Options{Lesson: lessonOf(t, "push a"), Play: true, Exit: exit})
		d.wait(100)
		if d.model.Quitting != exit {
			t.Errorf("with Exit %v, got quitting %v", exit, d.model.Quitting)
		}
	}
}

func TestABadCueIsRefusedBeforePlaying(t *testing.T) {
	cases := []struct{ name, script, want string }{
		{"pane", "push a\nshow cals", "line 2: unknown pane cals; did you mean calls?"},
		{"strategy", "simulate strategy=grap", "line 1: unknown strategy grap"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			_, err := NewHeadless(t.Context(), newApp(t), Options{Lesson: lessonOf(t, c.script)}, 80, 24)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestWhatWasDoneByHandPlaysAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	d := start(t, Options{Sample: true, Seed: 1})
	d.keys("pmine<enter>3:say Hello<enter>" + "5<enter><tab><tab><tab>20<enter>X" + "W<enter>")
	d.sees("Saved")
	saved, err := lessons.Read("demo.iq")
	must(t, err)
	screens, _ := film(t, Options{Lesson: &saved})
	for _, want := range []string{"eng/design.md", "mine is created", "Hello", "[3 Calls]", "Stale documents"} {
		if !strings.Contains(screens, want) {
			t.Errorf("got no screen with %q", want)
		}
	}
}
