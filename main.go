// Indexq is a terminal workbench for the Google Cloud Search indexing queue.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim"
	"github.com/indexq/indexq/sim/lessons"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui"
)

type commandLine struct {
	Version kong.VersionFlag `help:"Print the version."`

	Workbench  workbenchCommand             `cmd:"" default:"withargs" help:"Open the workbench. This is what indexq alone does."`
	Learn      learnCommand                 `cmd:"" help:"Open the lessons."`
	Open       openCommand                  `cmd:"" help:"Step through a script in the workbench."`
	Run        runCommand                   `cmd:"" help:"Run a script, with no screen."`
	Serve      serveCommand                 `cmd:"" help:"Serve the indexing API, with no screen."`
	Connect    connectCommand               `cmd:"" help:"Print what to paste into a client, and write a throwaway key file."`
	Sim        simCommand                   `cmd:"" help:"Simulate days of a connector's life, with no screen."`
	Doctor     doctorCommand                `cmd:"" help:"Print the mistakes that a store's calls reveal."`
	Export     exportCommand                `cmd:"" help:"Write a store's items to standard output, as JSON Lines."`
	Import     importCommand                `cmd:"" help:"Read an export, or saved answers of items.list, into a store."`
	Pull       pullCommand                  `cmd:"" help:"Copy a data source into a store through items.list. It only reads."`
	Check      checkCommand                 `cmd:"" help:"Verify a store."`
	Completion kongplete.InstallCompletions `cmd:"" help:"Print the lines that set up completion in your shell."`
}

// errFailed ends the program with status 1, once the reason has been printed.
var errFailed = errors.New("failed")

func main() {
	build, _ := debug.ReadBuildInfo()
	parser := kong.Must(&commandLine{}, kong.Name("indexq"), kong.Description("A workbench for the Google Cloud Search indexing queue."),
		kong.Vars{"version": "indexq " + build.Main.Version, "address": rest.DefaultAddress}, kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	kongplete.Complete(parser)
	command, err := parser.Parse(os.Args[1:])
	if err == nil {
		command.BindTo(context.Background(), (*context.Context)(nil))
		err = command.Run()
	} else {
		err = withAdvice(err, parser.Model.Children)
	}
	if errors.Is(err, errFailed) {
		os.Exit(1)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "indexq:", text.Safe(err.Error()))
		os.Exit(2)
	}
}

// withAdvice names the nearest subcommand, which kong does not once one is the default.
func withAdvice(wrong error, subcommands []*kong.Node) error {
	if word, stray := strings.CutPrefix(wrong.Error(), "unexpected argument "); stray && strings.HasPrefix(word, os.Args[1]) {
		var names []string
		for _, node := range subcommands {
			names = append(names, node.Name)
		}
		if _, err := text.Choose("subcommand", os.Args[1], names); err != nil {
			wrong = err
		}
	}
	return fmt.Errorf("%w (see indexq --help)", wrong)
}

func failUnless(passed bool) error {
	if passed {
		return nil
	}
	return errFailed
}

func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// folder may not be empty, or an unset shell variable would quietly mean none.
type folder string

func (f *folder) UnmarshalText(path []byte) error {
	if *f = folder(path); *f == "" {
		return errors.New("the folder's name is empty")
	}
	return nil
}

type worldFlags struct {
	Data folder `placeholder:"DIR" help:"Keep the store in this folder. Without it nothing is saved."`
	Repo folder `placeholder:"DIR" help:"Traverse this folder, read only, instead of the sample repository."`
}

// liveFlags are those of a program that connectors can call.
type liveFlags struct {
	worldFlags
	Clock        string `enum:",wall,manual" default:"" placeholder:"wall|manual" help:"The clock: wall when listening, otherwise manual."`
	Init         string `placeholder:"FILE" help:"Run this script first, to set faults and breakpoints for example."`
	Reservation  string `placeholder:"4h" group:"Settings, kept in the store" help:"How long a poll reserves an item."`
	Backoff      string `placeholder:"1m" group:"Settings, kept in the store" help:"The wait after a first repository error."`
	BackoffMax   string `placeholder:"4h" group:"Settings, kept in the store" help:"The longest such wait."`
	AcceptedHold string `placeholder:"0" group:"Settings, kept in the store" help:"How long an accepted item is held back from polls."`
	Retention    string `placeholder:"168h" group:"Settings, kept in the store" help:"How long a deleted id keeps its version."`
}

func (f liveFlags) with(ctx context.Context, listening bool, use func(context.Context, *script.World) error) (err error) {
	var commands, initial []script.Command
	for setting, value := range []string{f.Reservation, f.Backoff, f.BackoffMax, f.AcceptedHold, f.Retention} {
		if value != "" {
			command, err := script.ParseLine(fmt.Sprint("set ", engine.Setting(setting), " ", text.Word(value)))
			if commands = append(commands, command); err != nil {
				return fmt.Errorf("--%s: %w", engine.Setting(setting), err)
			}
		}
	}
	if f.Init != "" {
		if initial, err = script.ParseFile(f.Init); err != nil {
			return err
		}
	}
	store := engine.Options{Dir: string(f.Data)}
	if f.Clock == "wall" || f.Clock == "" && listening {
		store.Wall = time.Now
	}
	ctx, stop := untilSignal(ctx)
	defer stop()
	return script.WithWorld(ctx, store, string(f.Repo), func(ctx context.Context, w *script.World) error {
		if err := w.NewSession().Prepare(ctx, append(commands, initial...)); err != nil {
			return err
		}
		return use(ctx, w)
	})
}

type workbenchCommand struct {
	liveFlags
	Listen string `placeholder:"ADDR" help:"Also serve the indexing API here, as in ${address}."`
	Seed   uint64 `default:"1" help:"The seed that the simulator starts with."`
}

func (c workbenchCommand) Run(ctx context.Context) error {
	return c.open(ctx, tui.Options{Listen: c.Listen, Seed: c.Seed, Sample: c.Data+c.Repo == "" && c.Listen+c.Init == ""})
}

func (f liveFlags) open(ctx context.Context, o tui.Options) error {
	if err := tui.CheckTerminal(); err != nil {
		return err
	}
	return f.with(ctx, o.Listen != "", func(ctx context.Context, w *script.World) error { return tui.Run(ctx, w, o) })
}

type learnCommand struct {
	Lesson string `arg:"" optional:"" help:"A lesson's number or name, or a file with your own."`
	Play   bool   `help:"Let it play by itself."`
}

func (c learnCommand) Run(ctx context.Context) error {
	if c.Lesson == "" && !c.Play {
		return liveFlags{}.open(ctx, tui.Options{Course: true, Sample: true, Seed: 1})
	}
	return play(ctx, lessons.Find, cmp.Or(c.Lesson, "1"), c.Play)
}

type openCommand struct {
	File string `arg:"" help:"The script."`
	Play bool   `help:"Let it play by itself."`
}

func (c openCommand) Run(ctx context.Context) error { return play(ctx, lessons.Read, c.File, c.Play) }

func play(ctx context.Context, find func(string) (lessons.Lesson, error), name string, alone bool) error {
	lesson, err := find(name)
	if err != nil {
		return err
	}
	return liveFlags{}.open(ctx, tui.Options{Lesson: &lesson, Play: alone, Sample: true, Seed: 1})
}

type runCommand struct {
	worldFlags
	URL  string `name:"url" help:"Send the script to the indexq that serves this URL."`
	JSON bool   `name:"json" help:"Print one JSON object a line for each command."`
	File string `arg:"" help:"The script, or - for standard input."`
}

func (c runCommand) Run(ctx context.Context) error {
	commands, err := script.ParseFile(c.File)
	report := script.Report{Out: os.Stdout, Problems: os.Stderr, JSON: c.JSON}
	switch {
	case err != nil:
	case c.URL != "" && c.worldFlags != worldFlags{}:
		err = errors.New("--url uses the server's store and repository, so --data and --repo cannot go with it")
	case c.URL != "":
		err = script.RunRemote(ctx, c.URL, commands, report.Add)
	default:
		err = script.WithWorld(ctx, engine.Options{Dir: string(c.Data)}, string(c.Repo), func(ctx context.Context, w *script.World) error {
			return w.NewSession().RunAll(ctx, commands, report.Add)
		})
	}
	return cmp.Or(err, failUnless(report.Close()))
}

type serveCommand struct {
	liveFlags
	Listen string `default:"${address}" placeholder:"ADDR" help:"Listen here (${address}). Port 0 picks a free one."`
	Quiet  bool   `help:"Do not log each call."`
}

func (c serveCommand) Run(ctx context.Context) error {
	listener, warning, err := rest.Listen(c.Listen)
	if err != nil {
		return err
	}
	return c.with(ctx, true, func(ctx context.Context, w *script.World) error {
		var server *rest.Server
		var hinted sync.Once
		server = rest.NewServer(w.Engine, rest.Options{Debugger: w.Debugger, Run: w.Control, Log: func(e engine.Entry) {
			if !c.Quiet {
				fmt.Fprintln(os.Stderr, explain.Line(e))
			}
			if hint := server.Hint(); hint != "" {
				hinted.Do(func() { fmt.Fprintln(os.Stderr, "hint:", hint) })
			}
		}})
		if warning != "" {
			fmt.Fprintln(os.Stderr, warning)
		}
		fmt.Printf("listening on http://%s\n", listener.Addr())
		return server.Serve(ctx, listener)
	})
}

type connectCommand struct {
	Language string `arg:"" enum:"java,go,python,node,curl" help:"One of java, go, python, node and curl."`
	URL      string `name:"url" default:"http://${address}" help:"Where indexq listens."`
	Key      string `default:"indexq-key.json" placeholder:"FILE" help:"Where to write the key (indexq-key.json)."`
}

func (c connectCommand) Run() error { return rest.Connect(os.Stdout, c.Language, c.URL, c.Key) }

type simCommand struct {
	Seed        uint64  `default:"1" help:"The seed, which decides everything."`
	Seeds       int     `default:"1" help:"Run so many seeds, from --seed on."`
	Strategy    string  `default:"ab" help:"The connector: ab, full, list or graph."`
	Compare     bool    `help:"Run every strategy on the same changes."`
	Docs        int     `default:"200" help:"How many files the repository starts with."`
	Churn       float64 `default:"2" help:"The percentage of them that changes in an hour."`
	Duration    string  `default:"2d" help:"How long changes and faults go on."`
	Interval    string  `default:"4h" help:"The pause between full traversals."`
	Incremental string  `default:"30m" help:"The pause between incremental passes; 0 for none."`
	Workers     int     `default:"4" help:"How many workers fetch and index."`
	Quota       int     `default:"100" help:"Calls allowed in a second; 0 for no limit."`
	Faults      string  `default:"all" help:"all, none, or some of crash,outage,listing,lost-answer,processing."`
	Bug         string  `placeholder:"NAME" help:"Plant the mistake that has this finding's name."`
	Shrink      string  `placeholder:"FILE" help:"Write the first failure to this new file, as a short script."`
	JSON        bool    `name:"json" help:"Print one JSON object a line for each run."`
}

func (c simCommand) Run(ctx context.Context) error {
	study := sim.Study{Config: sim.Config{Seed: c.Seed, Docs: c.Docs, Churn: c.Churn, Workers: c.Workers, Quota: c.Quota},
		Seeds: c.Seeds, Compare: c.Compare, JSON: c.JSON, Shrink: c.Shrink, Out: os.Stdout, Progress: os.Stderr}
	var errs [6]error
	study.Strategy, errs[0] = text.Choose("strategy", c.Strategy, sim.Strategies())
	study.Faults, errs[1] = sim.ParseFaults(c.Faults)
	study.Duration, errs[2] = text.ParseDuration(c.Duration)
	study.Interval, errs[3] = text.ParseDuration(c.Interval)
	study.Incremental, errs[4] = text.ParseDuration(c.Incremental)
	if c.Bug != "" {
		study.Bug, errs[5] = text.Choose("bug", c.Bug, doctor.Mistakes())
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	passed, err := study.Run(ctx)
	return cmp.Or(err, failUnless(passed))
}

type storeFlag struct {
	Data folder `required:"" placeholder:"DIR" help:"The store's folder."`
}

func (f storeFlag) with(ctx context.Context, mustExist bool, use func(*script.World) error) error {
	return script.WithWorld(ctx, engine.Options{Dir: string(f.Data), MustExist: mustExist}, "", func(_ context.Context, w *script.World) error { return use(w) })
}

type doctorCommand struct {
	storeFlag
	JSON   bool     `name:"json" help:"Print one JSON object."`
	Ignore []string `placeholder:"NAME" help:"Leave out these findings."`
}

func (c doctorCommand) Run(ctx context.Context) error {
	return c.with(ctx, true, func(w *script.World) error {
		for _, name := range c.Ignore {
			mistake, err := text.Choose("finding", name, doctor.Mistakes())
			if err != nil {
				return err
			}
			w.Doctor.Ignore(mistake, true)
		}
		findings, err := w.Doctor.Findings()
		if err != nil {
			return err
		}
		if c.JSON {
			err = text.WriteJSON(os.Stdout, map[string][]doctor.Finding{"findings": findings})
		} else {
			_, err = fmt.Println(strings.Join(doctor.Lines(findings), "\n"))
		}
		return cmp.Or(err, failUnless(len(findings) == 0))
	})
}

type exportCommand struct{ storeFlag }

func (c exportCommand) Run(ctx context.Context) error {
	return c.with(ctx, true, func(w *script.World) error {
		return w.Engine.Look(func(v *engine.View) error { return rest.Export(os.Stdout, v) })
	})
}

func (f storeFlag) load(ctx context.Context, records iter.Seq2[engine.Record, error]) error {
	return f.with(ctx, false, func(w *script.World) error {
		entry, err := w.Engine.Do(engine.Call{Op: engine.OpImport, Records: records})
		if entry.Refusal != nil {
			return fmt.Errorf("nothing was imported: %w", entry.Refusal)
		}
		if err == nil {
			fmt.Println(explain.Call(entry))
		}
		return err
	})
}

type importCommand struct {
	storeFlag
	Files []string `arg:"" type:"existingfile" help:"The items, or - for standard input."`
}

func (c importCommand) Run(ctx context.Context) error {
	return c.load(ctx, rest.RecordsOf(c.Files))
}

type pullCommand struct {
	storeFlag
	URL    string `name:"url" required:"" help:"The API's root. A bearer token is read from INDEXQ_TOKEN."`
	Source string `required:"" placeholder:"NAME" help:"The data source."`
	Full   bool   `help:"Fetch whole items, 10 a request, instead of brief ones, 1,000 a request."`
}

func (c pullCommand) Run(ctx context.Context) error {
	return c.load(ctx, rest.Pull{URL: c.URL, Source: c.Source, Token: os.Getenv("INDEXQ_TOKEN"), Full: c.Full, Progress: func(items int, retrying error) {
		if retrying != nil {
			fmt.Fprintln(os.Stderr, "retrying:", text.Safe(retrying.Error()))
		} else if items%1000 == 0 {
			fmt.Fprintln(os.Stderr, text.Count(items, "item"), "so far")
		}
	}}.Records(ctx))
}

type checkCommand struct{ storeFlag }

func (c checkCommand) Run(ctx context.Context) error {
	return c.with(ctx, true, func(w *script.World) error {
		census, err := w.Engine.Check()
		if err != nil {
			fmt.Fprintln(os.Stderr, "the store is damaged:", text.Safe(err.Error()))
			return errFailed
		}
		_, err = fmt.Printf("The store is sound: %s and %s.\n", text.Count(census.Items, "item"), text.Count(census.Calls, "call"))
		return err
	})
}
