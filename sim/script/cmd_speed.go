package script

import (
	"fmt"
	"strconv"

	"github.com/indexq/indexq/engine/text"
)

// The bounds of any speed at which a script plays.
const SlowestSpeed, FastestSpeed = 0.1, 100.0

var speedVerb = &verb{
	name:     "speed",
	operands: "FACTOR",
	help:     "Play what follows faster or slower: 2 is twice the normal pace, and 0.5 is half.",
	parse: func(a *args) action {
		written := a.required("a factor")
		factor, err := strconv.ParseFloat(written, 64)
		inRange := err == nil && factor >= SlowestSpeed && factor <= FastestSpeed
		if !inRange {
			a.fail(fmt.Errorf("the speed must be a number from %g to %g, not %s",
				SlowestSpeed, FastestSpeed, text.Brief(written)))
		}
		return narrating(a, Cue{Kind: Speed, Factor: factor})
	},
}
