package script

import "github.com/indexq/indexq/sim/traverse"

var traverseVerb = &verb{
	name: "traverse",
	help: "Run one whole A/B traversal of the repository, or finish the one under way.",
	parse: func(*args) action {
		return stepping(func(_, now traverse.State) bool { return now.Phase != traverse.Idle })
	},
}
