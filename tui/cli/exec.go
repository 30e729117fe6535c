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

// connector returns the options with what starts the connector. Kong leaves the -- before its command.
func (f startFlags) connector(command []string, o harness.Options) (harness.Options, error) {
	if command[0] == "--" {
		command = command[1:]
	}
	if len(command) == 0 {
		return o, errors.New("give the connector's command after --")
	}
	o.Command, o.SDK, o.Idle, o.KeepCredentials = command, f.SDK, time.Duration(f.Idle), f.KeepCredentials
	// indexq is named as the user has called it, unless that is a file which go run removes.
	if o.Program = os.Args[0]; strings.Contains(o.Program, "go-build") {
		o.Program = "indexq"
	}
	return o, nil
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

func chooseFindings(names []string) ([]doctor.Mistake, error) {
	return chooseEach("finding", names, doctor.Mistakes())
}

// printVerdict prints a report, and returns errBadVerdict unless it is a pass.
func printVerdict(report interface{ Lines() []string }, asJSON, passed bool) (err error) {
	if asJSON {
		err = text.WriteJSON(os.Stdout, report)
	} else {
		_, err = fmt.Println(strings.Join(report.Lines(), "\n"))
	}
	return cmp.Or(err, failUnless(passed))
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
	options := harness.Options{TimeLimit: time.Duration(c.Timeout), Stdin: os.Stdin, Output: os.Stderr}
	options, commandErr := c.connector(c.Command, options)
	ignored, ignoredErr := chooseFindings(c.Ignore)
	if err := cmp.Or(commandErr, ignoredErr); err != nil {
		return err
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
		return printVerdict(report, c.JSON, report.OK)
	})
}
