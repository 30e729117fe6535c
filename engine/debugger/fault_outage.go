package debugger

import (
	"cmp"
	"net/http"

	"github.com/indexq/indexq/engine"
)

// FaultOutage refuses calls from the first that it selects until Fault.For has
// passed on the store's clock. The status is Fault.Status, or 503.
const FaultOutage FaultKind = 9

var outage = kind{
	name:     "outage",
	help:     "Refuse with 503 from the first call that matches until for=DURATION has passed on the store's clock.",
	needsFor: true,
	due: func(f *activeFault, now engine.Time) bool {
		if f.window.calls == 0 {
			f.window.start = now
		}
		f.window.calls++
		return now.Sub(f.window.start) < f.For
	},
	refusal: func(f Fault) *engine.Refusal { return statusRefusal(cmp.Or(f.Status, http.StatusServiceUnavailable)) },
}
