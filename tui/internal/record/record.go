// Package record renders a script or a lesson as the workbench plays it, with no terminal. The result depends only
// on the script and the options: not on the time or the environment.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/outfile"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/workbench"
)

// Format is a kind of recording.
type Format struct {
	File   outfile.Format // says how it is written
	encode func(*Recording, context.Context) ([]byte, error)
}

// formats go by the extension of a file's name.
var formats = map[string]Format{
	".cast": {outfile.JSON, (*Recording).cast},
	".gif":  {outfile.GIF, (*Recording).gif},
	".tape": {outfile.Script, (*Recording).tape},
}

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	if format, ok := formats[strings.ToLower(filepath.Ext(path))]; ok {
		return format, nil
	}
	const endings = ".gif, .cast (for asciinema) or .tape (for VHS)"
	return Format{}, fmt.Errorf("%q must end in %s, which chooses the format", path, endings)
}

// Size is that of a terminal.
type Size struct{ Columns, Rows int }

// UnmarshalText reads a size such as 80x24.
func (s *Size) UnmarshalText(written []byte) error {
	columns, rows, _ := strings.Cut(strings.ToLower(string(written)), "x")
	var columnsErr, rowsErr error
	s.Columns, columnsErr = strconv.Atoi(columns)
	s.Rows, rowsErr = strconv.Atoi(rows)
	if cmp.Or(columnsErr, rowsErr) != nil {
		return fmt.Errorf("%q is not a size: give columns and rows, such as 80x24", written)
	}
	return nil
}

// Options say how a recording looks.
type Options struct {
	Size     Size
	Theme    Theme
	Speed    float64 // 1 is a comfortable pace for reading
	FontSize int     // in pixels; a cast has none
	// Present lays the screen out for an audience.
	Present bool
	// Duration, if set, is the length to fit, in place of a Speed.
	Duration time.Duration
}

func (o Options) check() error {
	const mostColumns, mostRows = 300, 100
	switch size := o.Size; {
	case size.Columns < workbench.MinWidth || size.Rows < workbench.MinHeight,
		size.Columns > mostColumns || size.Rows > mostRows:
		return fmt.Errorf("the size must be between %dx%d and %dx%d, in columns and rows",
			workbench.MinWidth, workbench.MinHeight, mostColumns, mostRows)
	case !(o.Speed >= script.SlowestSpeed && o.Speed <= script.FastestSpeed):
		return fmt.Errorf("the speed must be between %g and %g", script.SlowestSpeed, script.FastestSpeed)
	case o.Duration != 0 && o.Speed != 1:
		return errors.New("give a speed or a duration, not both")
	case o.Duration != 0 && (o.Duration < time.Second || o.Duration > workbench.LongestPlayback):
		return fmt.Errorf("the duration must be between 1s and %s", text.Duration(workbench.LongestPlayback))
	case o.FontSize < 8 || o.FontSize > 48:
		return errors.New("the font size must be between 8 and 48")
	case ansi.StringWidth("─") != 1:
		// The library that measures text reads this variable as the program starts, and cannot be told otherwise later.
		return errors.New("RUNEWIDTH_EASTASIAN would spoil the recording's layout: unset it for this command")
	}
	return nil
}

// Recording is a script that has been played.
type Recording struct {
	Options
	// Failures holds the results of the commands that failed, such as an expect that did not hold.
	Failures []script.Result
	// Warning says what the format that was written last could not show, or is "".
	Warning string

	lesson lessons.Lesson
	frames []workbench.Frame
}

// New plays a script or a lesson to its end, in a store of its own.
func New(ctx context.Context, lesson lessons.Lesson, options Options) (*Recording, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	lesson, err := withTitle(lesson)
	if err != nil {
		return nil, err
	}
	r := &Recording{Options: options, lesson: lesson}
	if err := app.With(ctx, engine.Options{}, "", r.play); err != nil {
		return nil, err
	}
	if r.Duration != 0 {
		// A tape plays the script live, and so can only be given one speed.
		r.Speed = max(script.SlowestSpeed, min(float64(r.Length())/float64(r.Duration), script.FastestSpeed))
		err = fit(r.frames, r.Duration)
	}
	r.frames = atSpeed(r.frames, options.Speed)
	return r, err
}

// withTitle gives a title to a script that has none. Its path would be shown instead, which differs between machines.
func withTitle(lesson lessons.Lesson) (lessons.Lesson, error) {
	isTitle := func(c script.Command) bool { return c.IsCue(script.Title) }
	if slices.ContainsFunc(lesson.Commands, isTitle) {
		return lesson, nil
	}
	lesson.Title = "Script"
	title, err := script.ParseLine("title " + lesson.Title)
	lesson.Commands = slices.Concat([]script.Command{title}, lesson.Commands)
	return lesson, err
}

// Length is how long the recording plays.
func (r *Recording) Length() time.Duration { return lengthOf(r.frames) }

// Save writes the recording to a file, and returns its size.
func (r *Recording) Save(ctx context.Context, path string, format Format) (size int, err error) {
	content, err := format.encode(r, ctx)
	if err != nil {
		return 0, err
	}
	return len(content), format.File.Write(path, content)
}

const (
	// timeStep is the unit of a GIF's delays. Browsers slow down a frame that is shorter than shortestFrame.
	timeStep      = 10 * time.Millisecond
	shortestFrame = 2 * timeStep
)

// play keeps what the workbench shows while it plays the lesson.
func (r *Recording) play(ctx context.Context, a *app.App) error {
	options := workbench.Options{Lesson: &r.lesson, Play: true, Seed: 1, Motion: true, Present: r.Present}
	screen, err := workbench.NewHeadless(ctx, a, options, r.Size.Columns, r.Size.Rows)
	if err != nil {
		return err
	}
	defer screen.Close()
	r.frames, r.Failures, err = screen.Film()
	return err
}

// atSpeed divides the frames' times by speed, and leaves out those that become too short to show. The last one stays.
func atSpeed(frames []workbench.Frame, speed float64) (kept []workbench.Frame) {
	var played, shown time.Duration
	for i, frame := range frames {
		played += frame.Duration
		// Rounding the end of each frame, and not its length, keeps the errors from adding up.
		frame.Duration = time.Duration(float64(played)/speed).Round(timeStep) - shown
		if frame.Duration >= shortestFrame || i == len(frames)-1 {
			frame.Duration = max(frame.Duration, shortestFrame)
			shown += frame.Duration
			kept = append(kept, frame)
		}
	}
	return kept
}

func lengthOf(frames []workbench.Frame) (length time.Duration) {
	for _, frame := range frames {
		length += frame.Duration
	}
	return length
}

// redraw returns the output that takes a terminal from one screen to the next. It writes only the lines that differ.
func redraw(before, after string) string {
	oldLines, newLines := strings.Split(before, "\n"), strings.Split(after, "\n")
	var out strings.Builder
	for row := range max(len(oldLines), len(newLines)) {
		if line := lineAt(newLines, row); line != lineAt(oldLines, row) {
			out.WriteString(ansi.CursorPosition(1, row+1) + ansi.EraseEntireLine + line + ansi.ResetStyle)
		}
	}
	return out.String()
}

func lineAt(lines []string, row int) string {
	if row < len(lines) {
		return lines[row]
	}
	return ""
}
