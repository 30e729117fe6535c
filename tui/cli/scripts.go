package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/record"
	"github.com/indexq/indexq/tui/internal/workbench"
)

type runCommand struct {
	appFlags
	URL   string `name:"url" help:"Send the script to the indexq that serves this URL."`
	JSON  bool   `name:"json" help:"Print one JSON object a line for each command."`
	Rules bool   `help:"After each result, list the rules that applied and how sure we are of each."`
	File  string `arg:"" help:"The script, or - for standard input."`
}

func (c runCommand) Run(ctx context.Context) error {
	commands, err := script.ParseFile(c.File)
	if err != nil {
		return err
	}
	if len(commands) == 0 {
		return errors.New("the script has no commands, so nothing was run")
	}
	if err := workbench.CheckScript(lessons.Lesson{Name: c.File, Commands: commands}); err != nil {
		return err
	}
	brokenQuestions, err := lessons.CheckQuiz(ctx, commands)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	report := script.Report{Out: os.Stdout, Problems: os.Stderr, JSON: c.JSON, Rules: c.Rules}
	err = c.runAll(ctx, commands, &report)
	for _, question := range brokenQuestions {
		fmt.Fprintln(os.Stderr, question)
	}
	passed := report.Close() && len(brokenQuestions) == 0
	return cmp.Or(err, report.Err(), failUnless(passed))
}

func (c runCommand) runAll(ctx context.Context, commands []script.Command, report *script.Report) error {
	if c.URL == "" {
		store := engine.Options{Dir: string(c.Data)}
		return app.With(ctx, store, string(c.Repo), func(ctx context.Context, a *app.App) error {
			defer report.WarnOfUnfiredFaults(a.Debugger)
			return script.NewSession(a).RunAll(ctx, commands, report.Add)
		})
	}
	if c.Data != "" || c.Repo != "" {
		return errors.New("--url uses the server's store and repository, so --data and --repo cannot go with it")
	}
	return script.RunRemote(ctx, c.URL, commands, report.Add)
}

type saveCommand struct {
	storeOrServerFlags
	Source string `default:"demo" placeholder:"NAME" help:"The data source of ID (demo)."`
	File   string `arg:"" help:"The script to write. It must not exist yet."`
	ID     string `arg:"" optional:"" help:"Save only the calls that concern this item."`
}

func (c saveCommand) Run(ctx context.Context) error {
	line := "save " + text.Word(c.File)
	if c.ID != "" {
		line += " " + text.Word(c.ID)
	}
	source, sourceErr := script.ParseLine("source " + text.Word(c.Source))
	save, saveErr := script.ParseLine(line)
	if err := cmp.Or(sourceErr, saveErr); err != nil {
		return err
	}
	return c.withStore(ctx, func(ctx context.Context, a *app.App) error {
		session := script.NewSession(a)
		if err := session.Prepare(ctx, []script.Command{source}); err != nil {
			return err
		}
		result, err := session.Run(ctx, save)
		if err != nil {
			return err
		}
		if !result.OK {
			return fmt.Errorf("nothing was saved: %s", result.Message)
		}
		for _, warning := range result.Warnings {
			printWarning(warning)
		}
		_, err = fmt.Println(strings.Join(result.Lines(), "\n"))
		return err
	})
}

type recordCommand struct {
	Script   string      `arg:"" help:"A script's file, or a lesson's number or name."`
	Output   string      `short:"o" required:"" placeholder:"FILE" help:"The file to write: .gif, .cast or .tape."`
	Size     record.Size `default:"100x30" help:"The terminal's columns and rows."`
	Theme    string      `default:"dark" help:"The colours: dark or light."`
	Speed    float64     `default:"1" help:"How fast it plays: at 2 it takes half as long."`
	Duration string      `placeholder:"30s" help:"Fit the demo to this length, as far as its captions stay readable."`
	presentFlag
	FontSize      int  `default:"16" help:"The size of the letters in a GIF or a tape, in pixels."`
	AllowFailures bool `help:"Write the file even if an expect fails, to show that failure."`
}

func (c recordCommand) Run(ctx context.Context) error {
	format, err := record.FormatOf(c.Output)
	if err != nil {
		return err
	}
	if err := format.File.Check(c.Output); err != nil {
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
	options := record.Options{Size: c.Size, Theme: theme, Speed: c.Speed, FontSize: c.FontSize, Present: c.Present}
	if c.Duration != "" {
		options.Duration, err = text.ParseDuration(c.Duration)
		if err != nil || options.Duration == 0 {
			return nil, fmt.Errorf("--duration must be a length such as 30s, not %s", text.Brief(c.Duration))
		}
	}
	return record.New(ctx, lesson, options)
}

func (c recordCommand) notWritten(err error) error {
	return fmt.Errorf("%s was not written: %w", c.Output, cmp.Or(errors.Unwrap(err), err))
}
