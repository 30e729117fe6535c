package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"github.com/indexq/indexq/engine/outfile"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/harness"
	"github.com/indexq/indexq/tui/internal/workbench"
)

type testCommand struct {
	Open bool `help:"Run the test in the workbench, which holds the first failure before its harm."`
	watchFlag
	Seeds       positive  `xor:"seeds" placeholder:"20" help:"Run the seeds from 1 to this one."`
	Seed        positive  `xor:"seeds" placeholder:"N" help:"Run only this seed."`
	Rounds      positive  `placeholder:"4" help:"How many times the repository changes and the connector runs."`
	Change      string    `placeholder:"CMD" help:"A shell command that changes the repository for each round."`
	List        string    `placeholder:"CMD" help:"A shell command that prints a listing of the repository."`
	IDColumn    string    `name:"id-column" placeholder:"NAME" help:"The column or key of that listing that holds the id."`
	RepoServer  string    `placeholder:"CMD" help:"A shell command that serves the repository on $INDEXQ_REPO_PORT."`
	From        string    `placeholder:"CMD" help:"A shell command for the earlier version, to test an upgrade."`
	With        []string  `placeholder:"NAME" help:"Turn on these hazards: same-mtime, lost-state."`
	Without     []string  `placeholder:"NAME" help:"Turn off these hazards."`
	Lag         uint16    `placeholder:"N" help:"Allow so many more runs for a change to reach the index."`
	JUnit       string    `name:"junit" placeholder:"FILE" help:"Also write the verdict to this file, as JUnit XML."`
	Records     folder    `placeholder:"DIR" help:"Save a failure's record here, not in the working directory."`
	Timeout     timeLimit `placeholder:"1m" help:"The time limit for each run."`
	Jobs        positive  `placeholder:"N" help:"How many seeds run side by side. With 1 they never overlap."`
	IgnoreField []string  `placeholder:"PATH" help:"Do not compare these fields, such as metadata.updateTime."`
	Guesses     bool      `xor:"guess" help:"After a pass, find out which assumed rules the connector depends on."`
	Reverse     []string  `xor:"guess" placeholder:"RULE" help:"Give these assumed rules their other value."`
	setUpFlags
	connectorFlags
}

// positive is a number above zero, or zero if the flag was not given.
type positive int

func (n *positive) Validate() error {
	if *n < 1 {
		return fmt.Errorf("must be at least 1, not %d", *n)
	}
	return nil
}

func (c testCommand) Run(ctx context.Context) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	// A path that cannot be written should not cost a whole test.
	if c.JUnit != "" {
		if err := outfile.XML.Check(c.JUnit); err != nil {
			return fmt.Errorf("--junit: %w", err)
		}
	}
	run := runTest
	if c.Open {
		run = c.runOnScreen
	} else if len(c.Watch) > 0 {
		return errors.New("--watch needs --open")
	}
	report, noVerdict := run(ctx, options)
	err = c.writeJUnit(report, noVerdict)
	if noVerdict != nil {
		return noVerdict
	}
	return cmp.Or(printVerdict(report, c.JSON, report.OK || err != nil), err) // a file that is not written counts for more
}

// runOnScreen returns the verdict as it stood when the user quit.
func (c testCommand) runOnScreen(ctx context.Context, o harness.Options) (harness.TestReport, error) {
	var last harness.Status
	err := liveFlags{setUpFlags: setUpFlags{Settings: c.Settings}}.openWorkbench(ctx, workbench.Options{
		Listen:    anyLocalPort,
		Connector: &o,
		Test:      true,
		OnExit:    func(s harness.Status) { last = s },
		Seed:      1,
	})
	switch {
	case err != nil:
		return harness.TestReport{}, err
	case last.Test.Report != nil:
		return *last.Test.Report, nil
	}
	return harness.TestReport{}, cmp.Or(last.Problem, errors.New("the test had not ended, so there is no verdict"))
}

// writeJUnit also writes that there is no verdict, since an older one must not stay in the file.
func (c testCommand) writeJUnit(report harness.TestReport, noVerdict error) error {
	if c.JUnit == "" {
		return nil
	}
	content, err := report.JUnit(noVerdict)
	if err != nil {
		return err
	}
	return outfile.XML.Write(c.JUnit, content)
}

func (c testCommand) options() (harness.Options, error) {
	ignored, ignoredErr := chooseFindings(c.Ignore)
	settings, settingsErr := c.commands()
	reversed, reversedErr := c.reversed()
	with, withErr := chooseEach("optional hazard", c.With, harness.OptionalHazards())
	without, withoutErr := chooseEach("hazard", c.Without, harness.Hazards())
	options, commandErr := c.connector(c.Command, harness.Options{
		Watch:           c.Watch,
		Seeds:           int(c.Seeds),
		FirstSeed:       int(c.Seed),
		Rounds:          int(c.Rounds),
		Change:          c.Change,
		List:            c.List,
		IDColumn:        c.IDColumn,
		RepoServer:      c.RepoServer,
		From:            c.From,
		With:            with,
		Without:         without,
		Lag:             int(c.Lag),
		TimeLimit:       time.Duration(c.Timeout),
		Jobs:            int(c.Jobs),
		SetUp:           settings,
		IgnoredFindings: ignored,
		IgnoredFields:   c.IgnoreField,
		Guesses:         c.Guesses,
		Reversed:        reversed,
		RecordDir:       string(c.Records),
		RepeatFlags:     repeatFlags(os.Args[1 : len(os.Args)-len(c.Command)]),
	})
	if c.Seed != 0 {
		options.Seeds = 1
	}
	return options, cmp.Or(commandErr, ignoredErr, settingsErr, reversedErr, withErr, withoutErr)
}

func (c testCommand) reversed() (rules queue.Rules, err error) {
	byID := map[string]queue.Rules{}
	for _, guess := range queue.Guesses() {
		byID[guess.Rule.IDs()[0]] = guess.Rule
	}
	ids, err := chooseEach("assumed rule", c.Reverse, slices.Sorted(maps.Keys(byID)))
	for _, id := range ids {
		rules |= byID[id]
	}
	return rules, err
}

func chooseEach[T any](what string, words []string, from []T) (chosen []T, err error) {
	for _, word := range words {
		choice, err := text.Choose(what, word, from)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, choice)
	}
	return chosen, nil
}

// repeatFlags takes the arguments before the connector's command. It keeps all as they were typed, so that none is
// ever forgotten, but for those that choose the seeds or the form of the output.
func repeatFlags(arguments []string) (flags []string) {
	takesValue := map[string]bool{
		"--seed": true, "--seeds": true, "--reverse": true, "--junit": true, "--json": false, "--guesses": false,
		"--open": false, "--watch": true,
	}
	for i := slices.Index(arguments, "test") + 1; i < len(arguments); i++ {
		name, _, hasValue := strings.Cut(arguments[i], "=")
		if takes, isDropped := takesValue[name]; !isDropped {
			flags = append(flags, arguments[i])
		} else if takes && !hasValue {
			i++
		}
	}
	return flags
}

// runTest shows progress, a failure as soon as it is known, and the output of a command of the user that fails.
func runTest(ctx context.Context, options harness.Options) (harness.TestReport, error) {
	ctx, stop := untilSignal(ctx)
	defer stop()
	const startOfLine = "\r" + ansi.EraseEntireLine
	onTerminal := term.IsTerminal(os.Stderr.Fd())
	var last harness.Progress
	lastLine := time.Now()
	options.Progress = func(p harness.Progress) {
		if onTerminal {
			fmt.Fprint(os.Stderr, startOfLine)
		}
		if p.Failure != last.Failure && p.Failure != "" {
			fmt.Fprintln(os.Stderr, p.Failure)
		}
		last = p
		if onTerminal {
			fmt.Fprint(os.Stderr, p)
		} else if time.Since(lastLine) >= 15*time.Second {
			lastLine = time.Now()
			fmt.Fprintln(os.Stderr, p)
		}
	}
	report, err := harness.Test(ctx, options)
	if onTerminal {
		fmt.Fprint(os.Stderr, startOfLine)
	}
	if failed, ok := errors.AsType[*harness.CommandError](err); ok && len(failed.Output) > 0 {
		fmt.Fprintln(os.Stderr, strings.Join(failed.Output, "\n"))
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("interrupted, so there is no verdict (%s)", last)
	}
	return report, err
}
