package cli

import (
	"cmp"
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
	line := "save " + text.Word(c.File)
	if c.ID != "" {
		line += " " + text.Word(c.ID)
	}
	source, sourceErr := script.ParseLine("source " + text.Word(c.Source))
	save, saveErr := script.ParseLine(line)
	if err := cmp.Or(sourceErr, saveErr); err != nil {
		return err
	}
	return c.withStore(ctx, func(ctx context.Context, a *app.App) error {
		session := script.NewSession(a)
		if err := session.Prepare(ctx, []script.Command{source}); err != nil {
			return err
		}
		result, err := session.Run(ctx, save)
		if err != nil {
			return err
		}
		if !result.OK {
			return fmt.Errorf("nothing was saved: %s", result.Message)
		}
		for _, warning := range result.Warnings {
			printWarning(warning)
		}
		_, err = fmt.Println(strings.Join(result.Lines(), "\n"))
		return err
	})
}
