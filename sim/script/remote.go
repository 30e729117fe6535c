package script

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
)

// NewServer returns the HTTP server of an App: the indexing API with the App's breakpoints and faults, and the
// control route, which runs scripts. It sets the Debugger, ConnectorState and Run of options, and passes on the rest.
func NewServer(a *app.App, options rest.Options) *rest.Server {
	options.Debugger = a.Debugger
	options.ConnectorState = app.ConnectorState(a.StoreDir)
	options.Run = func(ctx context.Context, source string) ([]json.RawMessage, error) {
		return runForControlRoute(ctx, a, source)
	}
	return rest.NewServer(a.Engine, options)
}

// runForControlRoute runs a script in a new session that cannot touch files.
func runForControlRoute(ctx context.Context, a *app.App, source string) (results []json.RawMessage, err error) {
	commands, err := Parse(strings.NewReader(source))
	if err != nil {
		return nil, err
	}
	s := NewSession(a)
	s.remote = true
	err = s.RunAll(ctx, commands, func(result Result) error {
		var line bytes.Buffer
		err := text.WriteJSON(&line, result)
		results = append(results, line.Bytes())
		return err
	})
	return results, err
}

// RunRemote runs commands on the server at a URL. A save writes its file here, and not on the server.
func RunRemote(ctx context.Context, url string, commands []Command, each func(Result) error) error {
	var source strings.Builder
	for _, c := range commands {
		line := c.Text
		if c.saving != nil {
			line = c.saving.withoutFile()
		}
		source.WriteString(line + "\n")
	}
	answers, err := rest.RunRemote(ctx, url, source.String())
	if err != nil {
		return err
	}
	if len(answers) != len(commands) {
		return fmt.Errorf("the server gave %d results for %d commands", len(answers), len(commands))
	}
	for i, c := range commands {
		result := newResult(c)
		err := json.Unmarshal(answers[i], &result)
		result.Command, result.Line = c.Text, c.Line
		if err == nil && c.saving != nil && result.OK {
			err = result.settle(c.saving.moveToFile(&result))
		}
		if err != nil {
			return err
		}
		if err := each(result); err != nil {
			return err
		}
	}
	return nil
}
