package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Summary is a call as the cells of one row.
type Summary struct{ Who, Method, Subject, Result, Rules string }

// Summarize describes a call for a table. It shortens nothing.
func Summarize(e queue.Entry) Summary {
	s := Summary{
		Who:     caller(e.Call),
		Method:  e.Call.Name(),
		Subject: text.Safe(subject(e.Call)),
		Result:  outcome(e),
		Rules:   strings.Join(e.RuleIDs(), " "),
	}
	if wire := e.Call.Facts(); e.Call.Op == queue.OpRequest && wire.Route == "" && wire.Method != "" {
		s.Method = text.Safe(wire.Method)
	}
	return s
}

func caller(c queue.Call) string {
	if c.Connector == "" && c.Wire == nil {
		return "you"
	}
	lastSegment := c.Connector[strings.LastIndex(c.Connector, "/")+1:]
	return cmp.Or(text.Safe(lastSegment), "http")
}

func subject(c queue.Call) string {
	switch c.Op {
	case queue.OpPoll, queue.OpSweep, queue.OpUnreserve:
		return c.Label()
	case queue.OpAdvance:
		return text.Duration(c.Duration)
	case queue.OpSet:
		return fmt.Sprint(c.Setting, " ", text.Duration(c.Duration))
	case queue.OpSchema:
		return c.Source
	case queue.OpRequest:
		return c.Facts().URL
	}
	return cloudsearch.DisplayID(c.ID)
}

func outcome(e queue.Entry) string {
	if e.Refusal != nil {
		return e.Refusal.Code.String()
	}
	if items := e.Items(); e.Call.ID != "" && len(items) > 0 {
		return fmt.Sprint(items[0].Status, " ", text.Safe(items[0].Queue))
	}
	switch e.Call.Op {
	case queue.OpPoll, queue.OpSweep, queue.OpUnreserve, queue.OpDelete, queue.OpExpire, queue.OpImport,
		queue.OpReset, queue.OpRevert:
		return text.Count(e.Count, "item")
	}
	return "ok"
}

// Line describes a call on one line, with its date and with a long id shortened.
func Line(e queue.Entry) string {
	s := Summarize(e)
	const longestURL = 200
	if e.Call.Op != queue.OpRequest || len(s.Subject) > longestURL {
		s.Subject = text.Shorten(s.Subject)
	}
	line := fmt.Sprintf("#%d %s %s %s %s → %s", e.Seq, dateAndTime(e.At), s.Who, s.Method, s.Subject, s.Result)
	if e.Refusal != nil {
		line += ": " + refusalReason(e)
	}
	note := e.Call.Facts().Note
	return line + when(s.Rules != "", " [%s]", s.Rules) + when(note != "", " (%s)", text.Safe(note))
}

// Event says what one call of its history did to an item.
func Event(event engine.Event) string {
	e := event.Entry
	return fmt.Sprintf("#%d %s %s by %s: %s", e.Seq, dateAndTime(e.At), e.Call.Op, caller(e.Call), effect(event))
}

func effect(event engine.Event) string {
	switch op := event.Entry.Call.Op; {
	case event.Entry.Refusal != nil:
		return "refused with " + event.Entry.Refusal.Code.String()
	case op == queue.OpPoll:
		return "reserved"
	case op == queue.OpUnreserve || op == queue.OpExpire:
		return "released"
	case !event.After.Exists():
		return "removed"
	case op == queue.OpRevert:
		return fmt.Sprintf("back to %s under %s", event.After.Status, text.Brief(event.After.Queue))
	}
	return transition(event.Change)
}
