package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// Summary is a call as the cells of one row.
type Summary struct{ Who, Method, Subject, Result, Rules string }

// Summarize describes a call for a log.
func Summarize(e engine.Entry) Summary {
	c := e.Call
	s := Summary{Who: "you", Method: c.Op.String(), Subject: text.Safe(c.ID), Result: "ok", Rules: strings.Join(e.Rules.IDs(), " ")}
	if c.Connector != "" || c.Wire != nil {
		s.Who = cmp.Or(text.Safe(c.Connector[strings.LastIndex(c.Connector, "/")+1:]), "http")
	}
	switch c.Op {
	case engine.OpPoll, engine.OpSweep, engine.OpUnreserve:
		s.Subject, s.Result = text.Safe(c.Label()), text.Count(e.Count, "item")
	case engine.OpDelete, engine.OpExpire, engine.OpImport, engine.OpReset, engine.OpRevert:
		s.Result = text.Count(e.Count, "item")
	case engine.OpAdvance:
		s.Subject = text.Duration(c.Duration)
	case engine.OpSet:
		s.Subject = fmt.Sprint(c.Setting, " ", text.Duration(c.Duration))
	case engine.OpRequest:
		if c.Wire != nil {
			s.Method, s.Subject = text.Safe(c.Wire.Method), text.Safe(c.Wire.URL)
		}
	}
	if e.Refusal != nil {
		s.Result = e.Refusal.Code.String()
	} else if c.ID != "" && len(e.Items()) > 0 {
		it := e.Items()[0]
		s.Result = fmt.Sprint(it.Status, " ", text.Safe(it.Queue))
	}
	return s
}

// Line describes a call on one line.
func Line(e engine.Entry) string {
	s := Summarize(e)
	line := fmt.Sprintf("#%d %s %s %s %s → %s", e.Seq, Clock(e.At), s.Who, s.Method, s.Subject, s.Result)
	if e.Refusal != nil {
		line += ": " + text.Safe(e.Refusal.Message)
	}
	line += when(s.Rules != "", " [%s]", s.Rules)
	if wire := e.Call.Wire; wire != nil && wire.Note != "" {
		line += " (" + text.Safe(wire.Note) + ")"
	}
	return line
}

// Clock gives the time of day, in UTC.
func Clock(t engine.Time) string { return t.UTC().Format("15:04:05") }

// Event says what one call of its history did to an item.
func Event(event engine.Event) string {
	e, what := event.Entry, ""
	switch op := e.Call.Op; {
	case e.Refusal != nil:
		what = "refused with " + e.Refusal.Code.String()
	case op == engine.OpPoll:
		what = "reserved"
	case op == engine.OpUnreserve || op == engine.OpExpire:
		what = "released"
	case !event.After.Exists():
		what = "removed"
	case op == engine.OpRevert:
		what = fmt.Sprintf("back to %s under %s", event.After.Status, text.Brief(event.After.Queue))
	default:
		what = strings.TrimPrefix(Change(event.Change), text.Brief(event.After.ID)+" ")
	}
	return fmt.Sprintf("#%d %s %s by %s: %s", e.Seq, Clock(e.At), e.Call.Op, Summarize(e).Who, what)
}

// Difference is how an item differs between two moments.
type Difference uint8

// The differences, the gravest first.
const (
	Removed Difference = iota
	Added
	Changed
	Relabelled
)

func (d Difference) String() string {
	return [...]string{"removed", "added", "changed", "relabelled"}[d]
}

// Shows reports whether a change is of this kind. One may be both changed and relabelled.
func (d Difference) Shows(c engine.Change) bool {
	before, after := c.Before, c.After
	switch {
	case !before.Exists():
		return d == Added
	case !after.Exists():
		return d == Removed
	case d == Relabelled:
		return before.Queue != after.Queue
	}
	before.Queue = after.Queue
	return d == Changed && !before.Same(after)
}

// Fields names what differs in an item besides its label and status, as in " (version, hash)".
func Fields(c engine.Change) string {
	var names []string
	note := func(name string, differs bool) {
		if differs {
			names = append(names, name)
		}
	}
	before, after := c.Before, c.After
	note("version", before.Version != after.Version)
	note("hash", before.Hashes != after.Hashes)
	note("payload", before.Payload != after.Payload)
	note("container", before.Container != after.Container)
	note("deadline", before.Until != after.Until)
	note("place in line", before.Place != after.Place)
	return when(len(names) > 0, " (%s)", strings.Join(names, ", "))
}
