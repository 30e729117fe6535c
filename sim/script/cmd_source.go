package script

import (
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine/text"
)

var sourceVerb = &verb{
	name:     "source",
	operands: "NAME",
	help:     "Choose the data source for the commands that follow. At first it is demo.",
	traits:   silent | allowedInPast | notInDemos,
	parse: func(a *args) action {
		name := a.required("a name")
		if !validSource(name) {
			a.fail(fmt.Errorf("a data source needs a name without a slash, not %s", text.Brief(name)))
		}
		return func(x *execution) error {
			x.source = name
			x.sayf("Commands now go to the data source %s.", text.Brief(name))
			return nil
		}
	},
}

func validSource(name string) bool { return name != "" && !strings.Contains(name, "/") }
