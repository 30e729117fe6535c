// Package cli is the command line of indexq. Each subcommand is a struct of flags with a Run method, and one line in
// commandLine.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
)

type commandLine struct {
	Version kong.VersionFlag `help:"Print the version."`

	Workbench workbenchCommand `cmd:"" group:"learn" default:"withargs" help:"Open the workbench; the default."`
	Learn     learnCommand     `cmd:"" group:"learn" help:"Open the lessons."`
	Sim       simCommand       `cmd:"" group:"learn" help:"Simulate days of a connector's life, with no screen."`

	Test    testCommand    `cmd:"" group:"debug" help:"Test a connector against seeded changes and faults."`
	Exec    execCommand    `cmd:"" group:"debug" help:"Serve, run a connector once, and judge its calls."`
	Serve   serveCommand   `cmd:"" group:"debug" help:"Serve the indexing API, with no screen."`
	Connect connectCommand `cmd:"" group:"debug" help:"Print what to paste into a client, and write a key file."`
	Doctor  doctorCommand  `cmd:"" group:"debug" help:"Print the mistakes that a store's calls reveal."`
	Diff    diffCommand    `cmd:"" group:"debug" help:"Compare a data source with a listing of the repository."`

	Open   openCommand   `cmd:"" group:"present" help:"Step through a script in the workbench."`
	Record recordCommand `cmd:"" group:"present" help:"Make a GIF, an asciicast or a VHS tape of a script or a lesson."`

	Run    runCommand    `cmd:"" group:"store" help:"Run a script, with no screen."`
	Save   saveCommand   `cmd:"" group:"store" help:"Write the calls in a store as a script that replays them."`
	Export exportCommand `cmd:"" group:"store" help:"Write a store's items to standard output, as JSON Lines."`
	Import importCommand `cmd:"" group:"store" help:"Read an export, or saved answers of items.list, into a store."`
	Pull   pullCommand   `cmd:"" group:"store" help:"Copy a data source into a store through items.list. It only reads."`
	Check  checkCommand  `cmd:"" group:"store" help:"Verify a store."`
	Copy   copyCommand   `cmd:"" group:"store" help:"Copy a store safely, also one that a running indexq holds."`

	Completion kongplete.InstallCompletions `cmd:"" group:"store" help:"Print the set-up for completion in your shell."`
}

// groups sort the subcommands by who needs them.
var groups = []kong.Group{
	{Key: "learn", Title: "Learn the queue:"},
	{Key: "debug", Title: "Test and debug a connector:"},
	{Key: "present", Title: "Present:"},
	{Key: "store", Title: "Scripts, stores and the shell:"},
}

// The exit statuses.
const (
	statusOK         = 0
	statusBadVerdict = 1
	statusError      = 2 // a wrong call, or work that could not be done
)

// errBadVerdict ends the program with statusBadVerdict, once the reason has been printed.
var errBadVerdict = errors.New("bad verdict")

func failUnless(passed bool) error {
	if passed {
		return nil
	}
	return errBadVerdict
}

// Main runs the program with the arguments that follow its name, and returns its exit status.
func Main(args []string) int {
	err := parseAndRun(args)
	switch {
	case err == nil:
		return statusOK
	case errors.Is(err, errBadVerdict):
		return statusBadVerdict
	}
	fmt.Fprintln(os.Stderr, "indexq:", text.Safe(adviseURL(err).Error()))
	return statusError
}

func parseAndRun(args []string) error {
	build, _ := debug.ReadBuildInfo()
	parser := kong.Must(&commandLine{},
		kong.Name("indexq"),
		kong.Description("A workbench for the Google Cloud Search indexing queue. "+
			"New here? Run indexq and press M for the story in one minute."),
		kong.ExplicitGroups(groups),
		kong.Vars{"version": "indexq " + build.Main.Version, "address": rest.DefaultAddress},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(context.Background(), (*context.Context)(nil)),
	)
	kongplete.Complete(parser)
	if len(args) > 0 && args[0] == "help" {
		args = slices.Concat(args[1:], []string{"--help"})
	}
	command, err := parser.Parse(nameWorkbench(args))
	if err != nil {
		return fmt.Errorf("%w (see indexq --help)", suggestSubcommand(err, args, parser.Model.Children))
	}
	return command.Run()
}

// suggestSubcommand names the subcommand nearest to a mistyped one, which kong does not once one is the default.
func suggestSubcommand(parseErr error, args []string, subcommands []*kong.Node) error {
	if len(args) == 0 || !strings.Contains(parseErr.Error(), "unexpected argument "+args[0]) {
		return parseErr
	}
	var names []string
	for _, node := range subcommands {
		names = append(names, node.Name)
	}
	if _, err := text.Choose("subcommand", args[0], names); err != nil {
		return err
	}
	return parseErr
}

func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
