package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/app"
	"github.com/indexq/indexq/sim/script"
)

type saveCommand struct {
	storeOrServerFlags
	Source string `default:"demo" placeholder:"NAME" help:"The data source of ID (demo)."`
	File   string `arg:"" help:"The script to write. It must not exist yet."`
	ID     string `arg:"" optional:"" help:"Save only the calls that concern this item."`
}

func (c saveCommand) Run(ctx context.Context) error {
	lines := fmt.Sprintf("source %s\nsave %s", text.Word(c.Source), text.Word(c.File))
	if c.ID != "" {
		lines += " " + text.Word(c.ID)
	}
	commands, err := script.Parse(strings.NewReader(lines))
	if err != nil {
		return err
	}
	return c.withStore(ctx, func(ctx context.Context, a *app.App) error {
		var last script.Result
		session := script.NewSession(a)
		for _, command := range commands {
			last, err = session.Run(ctx, command)
			if err != nil {
				return err
			}
			if !last.OK {
				return fmt.Errorf("nothing was saved: %s", last.Message)
			}
		}
		_, err := fmt.Println(strings.Join(last.Lines(), "\n"))
		return err
	})
}
