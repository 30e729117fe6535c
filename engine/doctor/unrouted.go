package doctor

import (
	"net/http"
	"strings"

	"github.com/indexq/indexq/engine"
)

// unrouted follows the requests that were refused before they named a data source, so that no check sees them.
type unrouted struct {
	Count int
	First uint64
	// Writes holds those that may have been writes. Which items they were for is unknown, so nothing makes them good.
	Writes evidence
}

const unreadableReason = "the request could not be read"

func (u *unrouted) refused(entry *engine.Entry) {
	u.Count++
	if u.Count == 1 {
		u.First = entry.Seq
	}
	wire := entry.Call.Facts()
	if !mayBeWrite(wire) || !isFinal(entry.Refusal.Code) {
		return
	}
	u.Writes.add(occurrence{
		calls:     []uint64{entry.Seq},
		fromFault: wire.Injected,
		innocent:  "the connector was cut off while it sent the request, or sent its writes again in another form",
	}, "The request %s %s in call %d was refused before any item in it was read: %s.",
		[]any{wire.Method, phrase(wire.URL), entry.Seq, phrase(reasonOf(entry.Refusal))})
}

// mayBeWrite reports whether a request was a batch, or was meant for an item and did more than read it.
func mayBeWrite(wire engine.Wire) bool {
	concernsItems := strings.Contains(wire.URL, "/batch") || strings.Contains(wire.URL, "/items/")
	return concernsItems && wire.Route == "" && wire.Method != http.MethodGet
}

// isFinal reports whether the same request would be refused again.
func isFinal(code engine.Code) bool { return code == engine.InvalidArgument || code == engine.NotFound }

func (u *unrouted) addTo(verdict *Verdict) {
	if u.Writes.exists() {
		finding := u.Writes.clone().finding(&refusedWriteCheck, "", unreadableReason)
		finding.CrashCanCause = true
		verdict.Findings = append(verdict.Findings, finding)
	}
	if u.Count > 0 {
		verdict.NotJudged = append(verdict.NotJudged, formatMessage(
			"requests that named no data source: %s refused, the first in call %d.", []any{u.Count, u.First}))
	}
}
