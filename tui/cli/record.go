package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/tui/internal/record"
)

type recordCommand struct {
	Script        string      `arg:"" help:"A script's file, or a lesson's number or name."`
	Output        string      `short:"o" required:"" placeholder:"FILE" help:"The file to write: .gif, .cast or .tape."`
	Size          record.Size `default:"100x30" help:"The terminal's columns and rows."`
	Theme         string      `default:"dark" help:"The colours: dark or light."`
	Speed         float64     `default:"1" help:"How fast it plays: at 2 it takes half as long."`
	FontSize      int         `default:"16" help:"The size of the letters in a GIF or a tape, in pixels."`
	AllowFailures bool        `help:"Write the file even if an expect fails, to show that failure."`
}

func (c recordCommand) Run(ctx context.Context) error {
	format, err := record.FormatOf(c.Output)
	if err != nil {
		return err
	}
	if err := format.File().Check(c.Output); err != nil {
		return c.notWritten(err)
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	recording, err := c.play(ctx)
	if err != nil {
		return err
	}
	for _, failure := range recording.Failures {
		fmt.Fprintf(os.Stderr, "line %d: %s: %s\n", failure.Line, text.Safe(failure.Command), text.Safe(failure.Message))
	}
	if len(recording.Failures) > 0 && !c.AllowFailures {
		fmt.Fprintln(os.Stderr, "Nothing was written, because the script failed. Add --allow-failures to record that.")
		return errBadVerdict
	}
	size, err := recording.Save(ctx, c.Output, format)
	if err != nil {
		return c.notWritten(err)
	}
	if recording.Warning != "" {
		fmt.Fprintln(os.Stderr, recording.Warning)
	}
	fmt.Printf("Wrote %s: %s kB, which play for %s.\n", text.Safe(c.Output), text.Number((size+999)/1000),
		text.Rough(recording.Length()))
	return nil
}

func (c recordCommand) play(ctx context.Context) (*record.Recording, error) {
	theme, err := text.Choose("theme", c.Theme, record.Themes())
	if err != nil {
		return nil, err
	}
	lesson, err := lessons.Find(c.Script)
	if err != nil {
		return nil, err
	}
	return record.New(ctx, lesson, record.Options{Size: c.Size, Theme: theme, Speed: c.Speed, FontSize: c.FontSize})
}

func (c recordCommand) notWritten(err error) error {
	return fmt.Errorf("%s was not written: %w", c.Output, cmp.Or(errors.Unwrap(err), err))
}
