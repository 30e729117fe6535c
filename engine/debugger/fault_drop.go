package debugger

// FaultDrop applies a call and loses its answer.
const FaultDrop FaultKind = 4

var drop = kind{
	name:   "drop",
	help:   "Run the call, then close the connection without an answer.",
	affect: func(_ Fault, e *Effect) { e.Drop = true },
}
