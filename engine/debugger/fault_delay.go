package debugger

// FaultDelay makes a call wait Fault.For before it runs.
const FaultDelay FaultKind = 3

var delay = kind{
	name:     "delay",
	help:     "Wait for=DURATION in real time, then run the call.",
	needsFor: true,
	affect:   func(f Fault, e *Effect) { e.Delay += f.For },
}
