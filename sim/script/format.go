package script

import (
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// Format writes a call as the command that makes it. A call that has no command
// comes out as a comment.
func Format(c engine.Call) string {
	words := []string{c.Op.String()}
	option := func(name, value string) {
		if value != "" {
			words = append(words, name+"="+text.Word(value))
		}
	}
	switch c.Op {
	case engine.OpSweep:
		return "sweep " + text.Word(c.Label())
	case engine.OpAdvance:
		return "advance " + text.Duration(c.Duration)
	case engine.OpSet:
		return fmt.Sprintf("set %s %s", c.Setting, text.Duration(c.Duration))
	case engine.OpCheckpoint:
		return fmt.Sprintf("checkpoint %s %s", text.Word(c.ID), text.Word(c.Payload))
	case engine.OpTraversal:
		return fmt.Sprintf("traversal-state %s %s", text.Word(c.ID), text.Word(c.Payload))
	case engine.OpImport, engine.OpRevert, engine.OpRequest:
		if c.Wire != nil {
			return text.Safe("# " + c.Wire.Method + " " + c.Wire.URL)
		}
		return "# " + c.Op.String()
	case engine.OpPush, engine.OpIndex, engine.OpDelete, engine.OpGet, engine.OpFail:
		words = append(words, text.Word(c.ID))
	case engine.OpExpire:
		if c.ID != "" {
			words = append(words, text.Word(c.ID))
		}
	}
	option("queue", c.Queue)
	if c.Type != engine.PushUnspecified {
		option("type", strings.ToLower(c.Type.String()))
	}
	if (c.Op == engine.OpIndex || c.Op == engine.OpDelete) && (c.Version != "" || !c.AutoVersion) {
		words = append(words, "version="+text.Word(c.Version))
	}
	option("hash", c.Hashes.Content)
	option("metadata-hash", c.Hashes.Metadata)
	option("data-hash", c.Hashes.Data)
	option("payload", c.Payload)
	option("container", c.Container)
	if c.Error != nil {
		words = append(words, "error="+text.Word(c.Error.Message))
		option("error-type", c.Error.Type)
		if c.Error.HTTPStatus != 0 {
			option("error-status", fmt.Sprint(c.Error.HTTPStatus))
		}
	}
	if c.Limit != 0 {
		option("limit", fmt.Sprint(c.Limit))
	}
	if c.Statuses != 0 {
		option("status", strings.ToLower(c.Statuses.String()))
	}
	return strings.Join(words, " ")
}
