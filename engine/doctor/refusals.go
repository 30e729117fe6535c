package doctor

import (
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
)

// refusedCall is what a check keeps of a refused call, to tell of it later.
type refusedCall struct {
	Seq       uint64
	Op        engine.Op
	Reason    string
	FromFault bool
}

func refusalOf(c *call) *refusedCall {
	return &refusedCall{Seq: c.Seq, Op: c.Call.Op, Reason: reasonOf(c.Refusal), FromFault: c.refusedByFault()}
}

// reasonOf returns the message of a refusal, cut to fit into a sentence.
func reasonOf(refusal *engine.Refusal) string {
	return fmt.Sprintf("%.200s", strings.TrimSuffix(refusal.Message, "."))
}
