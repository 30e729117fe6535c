package cli

import (
	"os"

	"github.com/indexq/indexq/engine/rest"
)

type connectCommand struct {
	Language string `arg:"" enum:"java,go,python,node,curl" help:"One of java, go, python, node and curl."`
	URL      string `name:"url" default:"http://${address}" help:"Where indexq listens."`
	Key      string `default:"indexq-key.json" placeholder:"FILE" help:"Where to write the key (indexq-key.json)."`
}

func (c connectCommand) Run() error {
	return rest.Connect(os.Stdout, c.Language, c.URL, c.Key)
}
