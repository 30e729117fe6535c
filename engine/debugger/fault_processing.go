package debugger

import "github.com/indexq/indexq/engine"

// FaultProcessing fails an item after its index call has succeeded.
const FaultProcessing FaultKind = 5

var processing = kind{
	name:   "processing",
	help:   "Accept an index call, then put the item in ERROR as failed processing does.",
	only:   engine.OpIndex,
	affect: func(_ Fault, e *Effect) { e.FailProcessing = true },
}
