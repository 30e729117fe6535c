package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/harness"
)

// startFlags are for the subcommands that start a connector.
type startFlags struct {
	SDK  bool      `name:"sdk" help:"Append the -D options that point Google's Java Connector SDK at indexq."`
	Idle timeLimit `placeholder:"5s" help:"For a connector that never exits: end a run that is idle for so long."`

	KeepCredentials bool `help:"Leave your Google credentials to a connector whose repository is at Google."`
}

type watchFlag struct {
	Watch []string `sep:"none" placeholder:"PATH" help:"Run the connector again whenever this file or folder changes."`
}

// orInheritedRepository leaves a connector the INDEXQ_REPO that the user has set, unless --repo is given.
func orInheritedRepository(given folder) folder {
	return cmp.Or(given, folder(os.Getenv("INDEXQ_REPO")))
}

// connectorFlags are for the subcommands that run a connector and judge it.
type connectorFlags struct {
	JSON   bool     `name:"json" help:"Print one JSON object."`
	Ignore []string `placeholder:"NAME" help:"Do not count these findings."`
	startFlags
	Command []string `arg:"" passthrough:"partial" help:"The connector and its arguments, after --."`
}

// command returns the arguments without the -- that kong leaves before them.
func (f connectorFlags) command() ([]string, error) {
	command := f.Command
	if len(command) > 0 && command[0] == "--" {
		command = command[1:]
	}
	if len(command) == 0 {
		return nil, errors.New("give the connector's command after --")
	}
	return command, nil
}

func (f connectorFlags) ignored() (mistakes []doctor.Mistake, err error) {
	return chooseEach("finding", f.Ignore, doctor.Mistakes())
}

func (f connectorFlags) print(report interface{ Lines() []string }) error {
	if f.JSON {
		return text.WriteJSON(os.Stdout, report)
	}
	_, err := fmt.Println(strings.Join(report.Lines(), "\n"))
	return err
}

// timeLimit is a duration above zero, written as in scripts.
type timeLimit time.Duration

func (l *timeLimit) UnmarshalText(value []byte) error {
	d, err := text.ParseDuration(string(value))
	if err == nil && d <= 0 {
		return errors.New("the duration must be above zero")
	}
	*l = timeLimit(d)
	return err
}

type execCommand struct {
	Data    folder    `placeholder:"DIR" help:"Keep the store, and the connector's INDEXQ_STATE, in this folder."`
	Repo    folder    `placeholder:"DIR" help:"Give the connector this folder as INDEXQ_REPO, instead of the sample."`
	Timeout timeLimit `placeholder:"10m" help:"Stop the command after so long, and say what it was doing."`
	setUpFlags
	connectorFlags
}

func (c execCommand) Run(ctx context.Context) error {
	command, commandErr := c.command()
	ignored, ignoredErr := c.ignored()
	if err := cmp.Or(commandErr, ignoredErr); err != nil {
		return err
	}
	options := harness.Options{
		Command:         command,
		SDK:             c.SDK,
		KeepCredentials: c.KeepCredentials,
		Idle:            time.Duration(c.Idle),
		TimeLimit:       time.Duration(c.Timeout),
		Stdin:           os.Stdin,
		Output:          os.Stderr,
	}
	live := liveFlags{appFlags: appFlags{Data: c.Data, Repo: orInheritedRepository(c.Repo)}, setUpFlags: c.setUpFlags}
	return live.with(ctx, true, func(ctx context.Context, a *app.App) error {
		for _, mistake := range ignored {
			a.Doctor.Ignore(mistake, true)
		}
		report, err := harness.Exec(ctx, a, options)
		if err != nil {
			return err
		}
		return cmp.Or(c.print(report), failUnless(report.OK))
	})
}
