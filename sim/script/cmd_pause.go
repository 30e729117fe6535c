package script

import (
	"cmp"
	"fmt"
	"time"

	"github.com/indexq/indexq/engine/text"
)

const longestPause = 10 * time.Minute

var pauseVerb = &verb{
	name:     "pause",
	operands: "[DURATION]",
	help:     "Leave the screen as it is for longer, 2s unless given. The store's clock does not move.",
	parse: func(a *args) action {
		written, _ := a.optional()
		duration := a.duration(cmp.Or(written, "2s"))
		if duration > longestPause {
			a.fail(fmt.Errorf("a pause lasts at most %s; to move the store's clock, use advance", text.Duration(longestPause)))
		}
		return narrating(a, Cue{Kind: Pause, Duration: duration})
	},
}
