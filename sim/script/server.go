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
// control route, which runs scripts. It sets the Debugger and Run of options, and passes on the rest.
func NewServer(a *app.App, options rest.Options) *rest.Server {
	options.Debugger = a.Debugger
	options.Run = func(ctx context.Context, script string) ([]json.RawMessage, error) {
		return runForControlRoute(ctx, a, script)
	}
	return rest.NewServer(a.Engine, options)
}

// runForControlRoute runs a script in a new session that cannot touch files.
func runForControlRoute(ctx context.Context, a *app.App, script string) (results []json.RawMessage, err error) {
	commands, err := Parse(strings.NewReader(script))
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

// RunRemote runs commands on the server at a URL.
func RunRemote(ctx context.Context, url string, commands []Command, each func(Result) error) error {
	var script strings.Builder
	for _, c := range commands {
		script.WriteString(c.Text + "\n")
	}
	answers, err := rest.RunRemote(ctx, url, script.String())
	if err == nil && len(answers) != len(commands) {
		err = fmt.Errorf("the server gave %d results for %d commands", len(answers), len(commands))
	}
	for i := 0; err == nil && i < len(answers); i++ {
		var result Result
		if err = json.Unmarshal(answers[i], &result); err == nil {
			result.Line = commands[i].Line
			err = each(result)
		}
	}
	return err
}
