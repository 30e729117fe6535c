package script

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Format writes a call as the command that makes it. A call that has no command comes out as a comment.
// An index call lacks its document, as in the journal; the recorder adds it.
func Format(c queue.Call) string {
	switch {
	case c.Op == queue.OpStrict:
		return "set strict " + cmp.Or(c.Payload, "off")
	case c.Op == queue.OpTraversal:
		return joinWords("traversal-state", text.Word(c.ID), text.Word(c.Payload))
	case hasCommand(c.Op):
		return joinWords(c.Op.String(), formatArguments(c))
	case c.OverHTTP():
		return text.Safe("# " + c.Wire.Method + " " + c.Wire.URL)
	}
	return "# " + c.Op.String()
}

func hasCommand(op queue.Op) bool {
	return op.Valid() && op != queue.OpImport && op != queue.OpRevert && op != queue.OpRequest
}

func formatArguments(c queue.Call) string {
	id, payload, label := text.Word(c.ID), text.Word(c.Payload), formatOption("queue", c.Queue)
	version := onlyIf(c.Version != "" || !c.AutoVersion, "version="+text.Word(c.Version))
	switch c.Op {
	case queue.OpPush:
		pushType := onlyIf(c.Type != queue.PushUnspecified, formatOption("type", strings.ToLower(c.Type.String())))
		return joinWords(id, label, pushType, formatState(c), formatError(c.Error))
	case queue.OpPoll:
		statuses := onlyIf(c.Statuses != 0, formatOption("status", strings.ToLower(c.Statuses.String())))
		return joinWords(label, formatNumber("limit", c.Limit), statuses)
	case queue.OpIndex:
		return joinWords(id, label, version, formatState(c), formatOption("container", c.Container))
	case queue.OpFail:
		return joinWords(id, formatError(c.Error))
	case queue.OpDelete:
		return joinWords(id, version)
	case queue.OpGet:
		return id
	case queue.OpSweep:
		return text.Word(c.Label())
	case queue.OpUnreserve:
		return label
	case queue.OpExpire:
		return onlyIf(c.ID != "", id)
	case queue.OpAdvance:
		return text.Duration(c.Duration)
	case queue.OpSet:
		return joinWords(c.Setting.String(), text.Duration(c.Duration))
	case queue.OpCheckpoint, queue.OpMember:
		return joinWords(id, payload, onlyIf(c.Remove, "remove"))
	case queue.OpIdentity:
		return joinWords(id, text.Word(cmp.Or(c.Payload, "remove")))
	case queue.OpSchema:
		if c.Payload == "" {
			return "remove"
		}
		if strings.EqualFold(payload, "remove") || strings.EqualFold(payload, "check") {
			payload = strconv.Quote(payload)
		}
		return joinWords(payload, onlyIf(c.ValidateOnly, "check"))
	}
	return ""
}

func formatState(c queue.Call) string {
	return joinWords(
		formatOption("hash", c.Hashes.Content),
		formatOption("metadata-hash", c.Hashes.Metadata),
		formatOption("data-hash", c.Hashes.Data),
		formatOption("payload", c.Payload),
	)
}

func formatError(details *queue.RepositoryError) string {
	if details == nil {
		return ""
	}
	return joinWords(
		"error="+text.Word(details.Message),
		formatOption("error-type", details.Type),
		formatNumber("error-status", details.HTTPStatus),
	)
}

func formatOption(name, value string) string { return onlyIf(value != "", name+"="+text.Word(value)) }

func formatNumber(name string, n int) string { return onlyIf(n != 0, name+"="+strconv.Itoa(n)) }

// onlyIf returns the word, or else "", which joinWords leaves out.
func onlyIf(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}

func joinWords(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}
