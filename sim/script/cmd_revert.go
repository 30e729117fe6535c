package script

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine"
)

var revertVerb = &verb{
	name:     "revert",
	operands: "N...",
	help: "Take back earlier calls, counted backward: 1 is the last call, and 1-3 are the last three. " +
		"A saved script uses this in place of undo.",
	parse: parseRevert,
}

// callsAgo is a range of calls, counted backward from 1. Both ends are included.
type callsAgo struct{ newest, oldest int }

func (c callsAgo) String() string {
	if c.newest == c.oldest {
		return strconv.Itoa(c.newest)
	}
	return fmt.Sprintf("%d-%d", c.newest, c.oldest)
}

func parseRevert(a *args) action {
	var ranges []callsAgo
	var previous callsAgo
	for written := a.required("a number"); written != ""; written, _ = a.optional() {
		newest, oldest, _ := strings.Cut(written, "-")
		next := callsAgo{newest: a.natural("N", newest), oldest: a.natural("N", cmp.Or(oldest, newest))}
		if next.newest <= previous.oldest || next.oldest < next.newest || next.oldest > maxCommands {
			a.fail(fmt.Errorf("revert takes rising numbers from 1 to %d, as in: revert 1-3 5", maxCommands))
		}
		ranges = append(ranges, next)
		previous = next
	}
	return func(x *execution) error {
		x.unrepeatable = true // a demo has other calls in between
		next := x.app.Engine.Seq() + 1
		var targets []uint64
		for _, r := range slices.Backward(ranges) {
			for ago := r.oldest; ago >= r.newest; ago-- {
				targets = append(targets, next-min(next, uint64(ago)))
			}
		}
		return x.call(engine.Call{Op: engine.OpRevert, Targets: targets})
	}
}
