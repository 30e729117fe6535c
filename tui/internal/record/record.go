// Package record renders a script or a lesson as the workbench plays it, with no terminal. The result depends only
// on the script and the options: not on the time or the environment.
package record

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/outfile"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/workbench"
)

// Format is a kind of recording.
type Format uint8

// The formats.
const (
	Cast Format = iota // for asciinema
	GIF
	Tape // for VHS
)

// FormatOf goes by the extension of a file's name.
func FormatOf(path string) (Format, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".cast":
		return Cast, nil
	case ".gif":
		return GIF, nil
	case ".tape":
		return Tape, nil
	}
	return 0, fmt.Errorf("%q must end in .gif, .cast (for asciinema) or .tape (for VHS), which chooses the format", path)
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
	case o.FontSize < 8 || o.FontSize > 48:
		return errors.New("the font size must be between 8 and 48")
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
	frames, failures, err := play(ctx, lesson, options.Size)
	if err != nil {
		return nil, err
	}
	return &Recording{Options: options, Failures: failures, lesson: lesson, frames: atSpeed(frames, options.Speed)}, nil
}

// withTitle gives a title to a script that has none. Its path would be shown instead, which differs between machines.
func withTitle(lesson lessons.Lesson) (lessons.Lesson, error) {
	isTitle := func(c script.Command) bool { return c.Cue != nil && c.Cue.Kind == script.Title }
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

func (r *Recording) encode(ctx context.Context, format Format) ([]byte, error) {
	var out bytes.Buffer
	var err error
	switch format {
	case Cast:
		err = r.writeCast(&out)
	case GIF:
		err = r.writeGIF(ctx, &out)
	case Tape:
		err = r.writeTape(&out)
	}
	return out.Bytes(), err
}

// File says how a recording of this format is written.
func (f Format) File() outfile.Format {
	return [...]outfile.Format{Cast: outfile.JSON, GIF: outfile.GIF, Tape: outfile.Script}[f]
}

// Save writes the recording to a file, and returns its size.
func (r *Recording) Save(ctx context.Context, path string, format Format) (size int, err error) {
	content, err := r.encode(ctx, format)
	if err != nil {
		return 0, err
	}
	return len(content), format.File().Write(path, content)
}
