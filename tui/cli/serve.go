package cli

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

type serveCommand struct {
	liveFlags
	proxyFlag
	Listen string `default:"${address}" placeholder:"ADDR" help:"Listen here (${address}). Port 0 picks a free one."`
	Quiet  bool   `help:"Do not log each call."`
}

func (c serveCommand) Run(ctx context.Context) error {
	// Go would otherwise end the program at the first line that it logs to a closed pipe.
	signal.Ignore(syscall.SIGPIPE)
	listener, warning, err := rest.Listen(c.Listen)
	if err != nil {
		return err
	}
	log := newServerLog(os.Stderr)
	defer log.close()
	if warning != "" {
		log.notify(warning)
	}
	return c.with(ctx, true, func(ctx context.Context, a *app.App) error { return c.serve(ctx, a, listener, log) })
}

func (c serveCommand) serve(ctx context.Context, a *app.App, listener net.Listener, log *serverLog) error {
	credentials, err := c.startProxy()
	if err != nil {
		return err
	}
	var server *rest.Server
	var hinted sync.Once
	logCall := func(entry queue.Entry) {
		if !c.Quiet {
			log.print(explain.Line(entry))
		}
		if entry.Call.Op != queue.OpPoll {
			return
		}
		if hint := server.Hint(); hint != "" {
			hinted.Do(func() { log.notify("hint: " + hint) })
		}
	}
	server = script.NewServer(a, rest.Options{Log: logCall, Proxy: credentials})
	fmt.Printf("listening on http://%s\n", listener.Addr())
	err = server.Serve(ctx, listener)
	for _, warning := range a.Debugger.UnfiredWarnings() {
		log.notify("warning: " + warning)
	}
	return err
}

// proxyFlag is for subcommands that listen for a connector that the user starts.
type proxyFlag struct {
	Proxy folder `placeholder:"DIR" help:"Also be a proxy for Google's Java SDK, and write its trust store here."`
}

// startProxy returns the value for rest.Options.Proxy, once the files that trust it are written.
func (f proxyFlag) startProxy() (*rest.Credentials, error) {
	if f.Proxy == "" {
		return nil, nil
	}
	credentials, err := rest.NewCredentials()
	if err != nil {
		return nil, err
	}
	if _, err := credentials.WriteTrust(string(f.Proxy)); err != nil {
		return nil, fmt.Errorf("--proxy: %w", err)
	}
	return credentials, nil
}

type connectCommand struct {
	Language string `arg:"" enum:"java,go,python,node,curl" help:"One of java, go, python, node and curl."`
	URL      string `name:"url" default:"http://${address}" help:"Where indexq listens."`
	Key      string `default:"indexq-key.json" placeholder:"FILE" help:"Where to write the key (indexq-key.json)."`
}

func (c connectCommand) Run() error {
	return rest.Connect(os.Stdout, c.Language, c.URL, c.Key)
}
