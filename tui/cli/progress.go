package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/indexq/indexq/engine/text"
)

// itemProgress prints how many items are done, at most once a second.
type itemProgress struct {
	out     io.Writer
	shownAt time.Time
}

func (p *itemProgress) show(items int, now time.Time) {
	if now.Sub(p.shownAt) < time.Second {
		return
	}
	p.shownAt = now
	fmt.Fprintln(p.out, text.Count(items, "item"), "so far")
}

func printWarning(message string) { fmt.Fprintln(os.Stderr, "warning:", text.Safe(message)) }
