package script

import (
	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/traverse"
)

var checkpointVerb = &verb{
	name:     "checkpoint",
	operands: "NAME VALUE",
	help:     "Store a value under a name in the data source. An empty value removes it.",
	parse: func(a *args) action {
		c := engine.Call{Op: engine.OpCheckpoint, ID: a.required("a name"), Payload: a.required("a value")}
		return func(x *execution) error {
			op, err := checkpointOp(x, c)
			if err != nil {
				return err
			}
			return x.call(engine.Call{Op: op, ID: c.ID, Payload: c.Payload})
		}
	},
	op:     engine.OpCheckpoint,
	format: formatNameAndValue,
}

func formatNameAndValue(c engine.Call) []string {
	return []string{text.Word(c.ID), text.Word(c.Payload)}
}

// checkpointOp keeps scripts working that were written when the traversal kept its state in checkpoints. A saved
// script sets that state in the traversal's name. A lesson removes it, where the user has stored no such checkpoint.
func checkpointOp(x *execution, c engine.Call) (op engine.Op, err error) {
	if !traverse.IsRecordName(c.ID) {
		return engine.OpCheckpoint, nil
	}
	if x.connector == traverse.Connector {
		return engine.OpTraversal, nil
	}
	op = engine.OpCheckpoint
	err = x.look(func(v *engine.View) error {
		stored, err := v.Checkpoint(x.source, c.ID)
		if stored == "" && c.Payload == "" {
			op = engine.OpTraversal
		}
		return err
	})
	return op, err
}
