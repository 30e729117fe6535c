package debugger

import (
	"fmt"

	"github.com/indexq/indexq/engine/text"
)

// UnfiredWarnings returns a sentence for each fault that hit no call, to print at the end of a run.
func (d *Debugger) UnfiredWarnings() (warnings []string) {
	for _, f := range d.Unfired() {
		const format = "\"fault %s\" never fired, so this run says nothing about how a connector handles it"
		warnings = append(warnings, fmt.Sprintf(format, text.Safe(f.String())))
	}
	return warnings
}
