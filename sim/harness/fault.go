package harness

import (
	"fmt"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/debugger"
)

// faultKind is a way in which a test spoils a run.
type faultKind uint8

const (
	refusal faultKind = iota // one 429 or 5xx
	outage                   // 503 for the rest of the run
	droppedAnswer
	killBefore
	killAfter
	processingFailure
	slowSweep
)

// faultKinds holds, for each kind, its name, a sentence about one call, and how the debugger brings it about.
var faultKinds = [...]struct {
	name     string
	sentence string
	fault    debugger.Fault
}{
	refusal:           {"refusal", "for %s", debugger.Fault{Kind: debugger.FaultStatus, Times: 1}},
	outage:            {"outage", "an outage (503) for %s", debugger.Fault{Kind: debugger.Fault503}},
	droppedAnswer:     {"dropped answer", "%s is applied and its answer dropped", once(debugger.FaultDrop)},
	killBefore:        {"kill before", "kill -9 just before %s", once(debugger.FaultKillBefore)},
	killAfter:         {"kill after", "kill -9 just after %s", once(debugger.FaultKillAfter)},
	processingFailure: {"processing failure", "a processing failure after %s", once(debugger.FaultProcessing)},
	slowSweep: {"slow sweep", "%s is slow to finish",
		debugger.Fault{Kind: debugger.FaultSlowSweep, Times: 1, For: 10 * time.Minute}},
}

func once(kind debugger.FaultKind) debugger.Fault { return debugger.Fault{Kind: kind, Times: 1} }

// everyCall stands for all kinds of call, in an outage of the whole service.
const everyCall callKind = "all calls"

// pair is a kind of fault at a kind of call: the unit in which a verdict says what it covered.
type pair struct {
	fault faultKind
	call  callKind
}

// fault spoils one run. It names its call by an id or by a count, never by the order of arrival, so a connector with
// threads meets it again.
type fault struct {
	pair
	round  int
	id     string // of the item, or "" for any call of the kind
	after  int    // how many such calls pass first
	status int    // of a refusal
}

func (f fault) selects(c *engine.Call) bool {
	key := keyOf(c)
	return (f.call == key.kind || f.call == everyCall && key.kind != tokenCall) && (f.id == "" || f.id == key.id)
}

func (f fault) forDebugger() debugger.Fault {
	armed := faultKinds[f.fault].fault
	armed.Select = f.selects
	armed.After = f.after
	armed.Status = f.status
	return armed
}

// describe writes the fault as an entry of a schedule. displayID gives an id as the reader knows it.
func (f fault) describe(displayID func(string) string) string {
	var call string
	switch {
	case f.call == everyCall:
		call = "every call"
	case f.id != "":
		call = fmt.Sprintf("the %s of %s", f.call, displayID(f.id))
	case f.fault == outage:
		call = fmt.Sprintf("every %s call", f.call)
	default:
		call = fmt.Sprintf("the %s %s call", [...]string{"first", "second"}[f.after], f.call)
	}
	sentence := fmt.Sprintf(faultKinds[f.fault].sentence, call)
	if f.fault == refusal {
		sentence = fmt.Sprint(f.status, " ", sentence)
	}
	return fmt.Sprintf("round %d: %s", f.round, sentence)
}
