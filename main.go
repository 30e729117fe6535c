// Indexq is a terminal workbench for the Google Cloud Search indexing queue.
package main

import (
	"os"

	"github.com/indexq/indexq/tui/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
