package record

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/workbench"
)

const (
	// longestPlayback bounds the time and the memory that a recording takes. It applies before any change of speed.
	longestPlayback = 30 * time.Minute
	// timeStep is the unit of a GIF's delays. Browsers slow down a frame that is shorter than shortestFrame.
	timeStep      = 10 * time.Millisecond
	shortestFrame = 2 * timeStep
)

// play returns what the workbench shows while it plays a lesson, and the results of the expects that failed.
func play(ctx context.Context, lesson lessons.Lesson, size Size) ([]workbench.Frame, []script.Result, error) {
	// The library that measures text reads this variable as the program starts, and cannot be told otherwise later.
	if ansi.StringWidth("─") != 1 {
		return nil, nil, errors.New("RUNEWIDTH_EASTASIAN would spoil the recording's layout: unset it for this command")
	}
	var frames []workbench.Frame
	var failures []script.Result
	err := app.With(ctx, engine.Options{}, "", func(ctx context.Context, a *app.App) error {
		options := workbench.Options{Lesson: &lesson, Play: true, Seed: 1}
		screen, err := workbench.NewHeadless(ctx, a, options, size.Columns, size.Rows)
		if err != nil {
			return err
		}
		defer screen.Close()
		frames, err = collect(screen)
		failures = screen.Failures()
		return err
	})
	return frames, failures, err
}

func collect(screen *workbench.Headless) (frames []workbench.Frame, err error) {
	var length time.Duration
	for frame, err := range screen.Frames() {
		if err != nil {
			return nil, err
		}
		length += frame.Duration
		if length > longestPlayback {
			return nil, fmt.Errorf("the script plays for over %s, which is the limit for a recording: shorten it, "+
				"or put together before commands that need no step of their own", text.Duration(longestPlayback))
		}
		frames = append(frames, frame)
	}
	return frames, nil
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
