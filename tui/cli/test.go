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

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/harness"
)

type testCommand struct {
	Seeds       positive     `xor:"seeds" placeholder:"20" help:"Run the seeds from 1 to this one."`
	Seed        positive     `xor:"seeds" placeholder:"N" help:"Run only this seed."`
	Rounds      positive     `placeholder:"4" help:"How many times the repository changes and the connector runs."`
	Change      string       `placeholder:"CMD" help:"A shell command that changes the repository for each round."`
	List        string       `placeholder:"CMD" help:"A shell command that prints a listing of the repository."`
	JUnit       string       `name:"junit" placeholder:"FILE" help:"Also write the verdict to this file, as JUnit XML."`
	Records     folder       `placeholder:"DIR" help:"Save a failure's record here, not in the working directory."`
	Timeout     timeLimit    `placeholder:"1m" help:"The time limit for each run."`
	Jobs        positive     `placeholder:"N" help:"How many seeds run side by side. With 1 they never overlap."`
	IgnoreField []string     `placeholder:"PATH" help:"Do not compare these fields, such as metadata.updateTime."`
	Guesses     bool         `xor:"guess" help:"After a pass, find out which assumed rules the connector depends on."`
	Reverse     []string     `xor:"guess" placeholder:"RULE" help:"Give these assumed rules their other value."`
	Settings    settingFlags `embed:"" group:"Settings of each store"`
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
	// An unwritable path should not cost a whole test, and an older verdict must not stay in the file.
	var junit *os.File
	if c.JUnit != "" {
		junit, err = os.Create(c.JUnit)
		if err != nil {
			return fmt.Errorf("--junit: %w", err)
		}
		defer junit.Close()
	}
	report, err := runTest(ctx, options)
	if err != nil {
		return err
	}
	if junit != nil {
		err = cmp.Or(report.WriteJUnit(junit), junit.Close())
	}
	return cmp.Or(c.print(report), err, failUnless(report.OK))
}

func (c testCommand) options() (harness.TestOptions, error) {
	command, commandErr := c.command()
	ignored, ignoredErr := c.ignored()
	settings, settingsErr := c.Settings.commands()
	reversed, reversedErr := c.reversed()
	options := harness.TestOptions{
		Command:         command,
		SDK:             c.SDK,
		KeepCredentials: c.KeepCredentials,
		Idle:            time.Duration(c.Idle),
		Seeds:           int(c.Seeds),
		FirstSeed:       int(c.Seed),
		Rounds:          int(c.Rounds),
		Change:          c.Change,
		List:            c.List,
		TimeLimit:       time.Duration(c.Timeout),
		Jobs:            int(c.Jobs),
		SetUp:           settings,
		IgnoredFindings: ignored,
		IgnoredFields:   c.IgnoreField,
		Guesses:         c.Guesses,
		Reversed:        reversed,
		RecordDir:       string(c.Records),
		RepeatFlags:     c.repeatFlags(),
	}
	if c.Seed != 0 {
		options.Seeds = 1
	}
	return options, cmp.Or(commandErr, ignoredErr, settingsErr, reversedErr)
}

func (c testCommand) reversed() (rules engine.Rules, err error) {
	byID := map[string]engine.Rules{}
	for _, guess := range engine.Guesses() {
		byID[guess.Rule.IDs()[0]] = guess.Rule
	}
	for _, word := range c.Reverse {
		id, err := text.Choose("assumed rule", word, slices.Sorted(maps.Keys(byID)))
		if err != nil {
			return 0, err
		}
		rules |= byID[id]
	}
	return rules, nil
}

// repeatFlags returns the flags that were given and that can change the verdict on a seed.
func (c testCommand) repeatFlags() (flags []string) {
	add := func(name, value string) {
		if value != "" {
			flags = append(flags, "--"+name, value)
		}
	}
	if c.SDK {
		flags = append(flags, "--sdk")
	}
	if c.KeepCredentials {
		flags = append(flags, "--keep-credentials")
	}
	if c.Rounds != 0 {
		add("rounds", fmt.Sprint(c.Rounds))
	}
	if c.Timeout != 0 {
		add("timeout", text.Duration(time.Duration(c.Timeout)))
	}
	if c.Idle != 0 {
		add("idle", text.Duration(time.Duration(c.Idle)))
	}
	add("change", c.Change)
	add("list", c.List)
	add("ignore", strings.Join(c.Ignore, ","))
	add("ignore-field", strings.Join(c.IgnoreField, ","))
	for _, setting := range engine.AllSettings() {
		add(setting.String(), c.Settings.values()[setting])
	}
	return flags
}

// runTest shows progress on a terminal, and the output of a --change or --list that fails.
func runTest(ctx context.Context, options harness.TestOptions) (harness.TestReport, error) {
	ctx, stop := untilSignal(ctx)
	defer stop()
	const startOfLine = "\r" + ansi.EraseEntireLine
	onTerminal := term.IsTerminal(os.Stderr.Fd())
	var last harness.Progress
	options.Progress = func(p harness.Progress) {
		last = p
		if onTerminal {
			fmt.Fprint(os.Stderr, startOfLine, p)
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
