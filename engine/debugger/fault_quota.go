package debugger

import (
	"cmp"
	"time"

	"github.com/indexq/indexq/engine"
)

// FaultQuota allows Fault.PerSecond calls in each second of the store's clock.
const FaultQuota FaultKind = 7

const productionQuota = 100

var quota = kind{
	name: "quota",
	help: "Allow 100 calls in each second of the store's clock, and refuse the rest with 429.",
	due: func(f *activeFault, now engine.Time) bool {
		if second := now - now%engine.Time(time.Second); second != f.window.start {
			f.window = window{start: second}
		}
		f.window.calls++
		return f.window.calls > cmp.Or(f.PerSecond, productionQuota)
	},
	refusal: func(f Fault) *engine.Refusal {
		limit := cmp.Or(f.PerSecond, productionQuota)
		return engine.Refusef(engine.ResourceExhausted, "over the quota of %d indexing calls a second", limit)
	},
}
