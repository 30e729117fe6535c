package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// Why says whether a poll would return an id now, and if not, why not and when.
func Why(v *engine.View, source, id string) (string, engine.Rules, error) {
	it, err := v.Item(source, id)
	if err != nil {
		return "", 0, err
	}
	history, err := v.History(source, id, 50)
	if err != nil {
		return "", 0, err
	}
	var refusal string
	if len(history) > 0 && history[0].Entry.Refusal != nil {
		last := history[0].Entry
		refusal = fmt.Sprintf(" The %s in %s was refused: %s.", last.Call.Op, cite(last), reasonOf(last.Refusal))
	}
	history = slices.DeleteFunc(history, func(e engine.Event) bool { return e.Entry.Refusal != nil })
	explain := whyPresent
	if !it.Exists() {
		explain = whyAbsent
	}
	sentence, rules, err := explain(v, it, history)
	return sentence + refusal, rules, err
}

func whyPresent(v *engine.View, it engine.Item, history []engine.Event) (string, engine.Rules, error) {
	name, label, left := text.Brief(it.ID), text.Brief(it.Queue), text.Rough(it.Until.Sub(v.Now))
	switch it.HoldAt(v.Now) {
	case engine.Reserved:
		by := "a poll"
		if i := slices.IndexFunc(history, func(e engine.Event) bool { return e.Entry.Call.Op == engine.OpPoll }); i >= 0 {
			by = "the poll in " + cite(history[i].Entry)
		}
		return fmt.Sprintf("No: %s is reserved by %s. It returns in %s, at %s, unless it is indexed, released by a push or unreserved first.",
			name, by, left, Clock(it.Until)), engine.L4 | engine.L5, nil
	case engine.Backoff:
		return fmt.Sprintf("No: %s is waiting in a backoff after %s in a row. It returns in %s, at %s.",
			name, text.Count(it.Failures, "repository error"), left, Clock(it.Until)), engine.P8, nil
	case engine.AcceptedHold:
		return fmt.Sprintf("No: %s is waiting out accepted-hold. It returns in %s, at %s, or as soon as a push modifies it.",
			name, left, Clock(it.Until)), engine.L7, nil
	}
	const reach, usual = 100, 20
	next, err := v.Peek(it.Source, it.Queue, 0, reach)
	sentence := fmt.Sprintf("Not yet: %s is ready, but %d or more items of %s come first, by status and then by age.", name, reach, label)
	switch ahead := slices.Index(next, it.ID); {
	case ahead == 0:
		sentence = fmt.Sprintf("Yes: %s is next in %s.", name, label)
	case ahead >= usual:
		sentence = fmt.Sprintf("Only with limit=%d or more: %d items of %s come before %s, by status and then by age.", ahead+1, ahead, label, name)
	case ahead > 0:
		sentence = fmt.Sprintf("Yes: %s is number %d in %s, behind %s.", name, ahead+1, label, text.List(next[:ahead], ahead))
	}
	return fmt.Sprintf("%s The poll must name queue=%s, and include %s if it lists statuses.", sentence, label, it.Status), engine.L1, err
}

func cite(e engine.Entry) string {
	return fmt.Sprintf("call #%d (%s, at %s)", e.Seq, Summarize(e).Who, Clock(e.At))
}

func whyAbsent(v *engine.View, it engine.Item, history []engine.Event) (string, engine.Rules, error) {
	name := text.Brief(it.ID)
	var rules engine.Rules
	namesake, err := Namesake(v, it.Source, it.ID)
	sentence := fmt.Sprintf("No: data source %s has no item %s. %s", text.Brief(it.Source), name, cmp.Or(namesake, "A push would create it."))
	if len(history) > 0 {
		e, was := history[0].Entry, history[0].Before
		how := fmt.Sprintf("the %s", e.Call.Op)
		direct := e.Call.ID == it.ID
		switch e.Call.Op {
		case engine.OpSweep:
			how, rules, direct = "the sweep of "+text.Brief(e.Call.Label()), engine.D4, was.Queue == e.Call.Label()
		case engine.OpDelete:
			how, rules = "the delete of "+text.Brief(e.Call.ID), engine.D1
		default:
			direct = true
		}
		sentence = fmt.Sprintf("No: %s was removed by %s in %s", name, how, cite(e))
		if !direct {
			sentence, rules = sentence+", along with its container "+text.Brief(was.Container), rules|engine.D5
		}
		sentence += "."
	}
	if version := it.RetainedAt(v.Now); version != "" {
		sentence += fmt.Sprintf(" Its id retains version %s for another %s.", text.Brief(version), text.Rough(it.RetainedUntil.Sub(v.Now)))
		rules |= engine.D3
	}
	return sentence, rules, err
}

// Namesake points to the item that an unknown id may have meant: one in another
// data source, or one whose slashes came over HTTP as %2F. It is "" if there is none.
func Namesake(v *engine.View, source, id string) (string, error) {
	for _, other := range slices.Concat([]string{source}, v.Sources()) {
		for _, spelling := range []string{id, strings.ReplaceAll(id, "/", "%2F")} {
			it, err := v.Item(other, spelling)
			if err != nil || it.LastCall() != 0 && (other != source || spelling != id) {
				return fmt.Sprintf("There is %s in source %s.", text.Brief(spelling), text.Brief(other)), err
			}
		}
	}
	return "", nil
}

// Hold says in a few words what keeps an item from polls, or "ready".
func Hold(it engine.Item, now engine.Time) string {
	if it.HoldAt(now) == engine.Free {
		return "ready"
	}
	return fmt.Sprintf("%s, %s left", it.Hold, text.Rough(it.Until.Sub(now)))
}

// Loss says what a sweep or a delete would remove.
func Loss(loss engine.Loss) string {
	if loss.Count == 0 {
		return "It would remove nothing."
	}
	ids := make([]string, len(loss.Sample))
	for i, it := range loss.Sample {
		ids[i] = it.ID
	}
	return fmt.Sprintf("It would remove %s: %s.%s", text.Count(loss.Count, "item"), text.List(ids, loss.Count),
		when(loss.Contained > 0, " %s of them would go only because their container does.", text.Number(loss.Contained)))
}

// Forecast says what a call that has not been made would do.
func Forecast(v *engine.View, c engine.Call) (string, error) {
	if c.Refuse != nil {
		return Call(engine.Entry{Refusal: c.Refuse}), nil
	}
	switch c.Op {
	case engine.OpPush, engine.OpIndex, engine.OpDelete:
		entry, err := v.Preview(c)
		if err != nil {
			return "", err
		}
		if c.Op != engine.OpDelete || entry.Refusal != nil {
			return "If it passes: " + Call(entry), nil
		}
		fallthrough
	case engine.OpSweep:
		loss, err := v.WouldRemove(c, 3)
		return Loss(loss), err
	case engine.OpPoll:
		ids, err := v.Peek(c.Source, c.Label(), c.Statuses, min(cmp.Or(max(c.Limit, 0), 20), 100))
		return fmt.Sprintf("It would reserve %s%s.", text.Count(len(ids), "item"), when(len(ids) > 0, ": %s", text.List(ids, len(ids)))), err
	case engine.OpUnreserve:
		return fmt.Sprintf("It would end %s.", text.Count(v.CountsOf(c.Source, c.Label()).Reserved, "reservation")), nil
	}
	return "It would change no item.", nil
}
