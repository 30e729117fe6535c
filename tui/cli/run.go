package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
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
		fmt.Fprintln(os.Stderr, "warning: the script has no commands")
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
