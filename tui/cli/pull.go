package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/engine/transfer"
)

type pullCommand struct {
	storeFlag
	URL    string `name:"url" required:"" help:"The API's root. A bearer token is read from INDEXQ_TOKEN."`
	Source string `required:"" placeholder:"NAME" help:"The data source."`
	Full   bool   `help:"Fetch whole items, 10 a request, instead of brief ones, 1,000 a request."`
}

func (c pullCommand) Run(ctx context.Context) error {
	pull := transfer.Pull{
		URL:      c.URL,
		Source:   c.Source,
		Token:    os.Getenv("INDEXQ_TOKEN"),
		Full:     c.Full,
		Progress: printPullProgress,
	}
	return c.importRecords(ctx, pull.Records(ctx))
}

func printPullProgress(items int, retrying error) {
	if retrying != nil {
		fmt.Fprintln(os.Stderr, "retrying:", text.Safe(retrying.Error()))
	} else if items%1000 == 0 {
		fmt.Fprintln(os.Stderr, text.Count(items, "item"), "so far")
	}
}
