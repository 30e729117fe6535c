package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Why says whether a poll would return an id now, and if not, why not and when.
func Why(v *engine.View, source, id string) (string, queue.Rules, error) {
	it, err := v.Item(source, id)
	if err != nil {
		return "", 0, err
	}
	return WhyItem(v, it)
}

// WhyItem is Why for an item that has been read from v.
func WhyItem(v *engine.View, it queue.Item) (string, queue.Rules, error) {
	const eventsRead = 50
	history, err := v.HistoryOf(it, eventsRead)
	if err != nil {
		return "", 0, err
	}
	var refusal string
	if len(history) > 0 && history[0].Entry.Refusal != nil {
		last := history[0].Entry
		refusal = fmt.Sprintf(" The %s in %s was refused: %s.", last.Call.Op, cite(v, last), refusalReason(last))
	}
	history = slices.DeleteFunc(history, func(e engine.Event) bool { return e.Entry.Refusal != nil })

	var sentence string
	var rules queue.Rules
	switch {
	case !it.Exists():
		sentence, rules, err = whyAbsent(v, it, history)
	case it.HoldAt(v.Now) != queue.Free:
		sentence, rules = whyHeld(v, it, history)
	default:
		rules = queue.L1
		sentence, err = placeInLine(v, it)
	}
	return sentence + refusal, rules, err
}

func cite(v *engine.View, e queue.Entry) string {
	return fmt.Sprintf("call #%d (%s, at %s)", e.Seq, caller(e.Call), timeFrom(v.Now, e.At))
}

func whyHeld(v *engine.View, it queue.Item, history []engine.Event) (string, queue.Rules) {
	returns := fmt.Sprintf("It returns in %s, at %s", text.Rough(it.Until.Sub(v.Now)), timeFrom(v.Now, it.Until))
	switch it.Hold {
	case queue.Backoff:
		return fmt.Sprintf("No: %s is waiting in a backoff after %s in a row. %s.",
			ID(it.ID), text.Count(it.Failures, "repository error"), returns), queue.P8
	case queue.AcceptedHold:
		return fmt.Sprintf("No: %s is waiting because of the setting accepted-hold. %s, or as soon as a push modifies it.",
			ID(it.ID), returns), queue.L7
	}
	poll := "a poll"
	if i := slices.IndexFunc(history, func(e engine.Event) bool { return e.Entry.Call.Op == queue.OpPoll }); i >= 0 {
		poll = "the poll in " + cite(v, history[i].Entry)
	}
	return fmt.Sprintf("No: %s is reserved by %s. %s, unless it is indexed, released by a push or unreserved first.",
		ID(it.ID), poll, returns), queue.L4 | queue.L5
}

func placeInLine(v *engine.View, it queue.Item) (string, error) {
	name, label := ID(it.ID), text.Brief(it.Queue)
	next, err := v.Peek(it.Source, it.Queue, 0, queue.MaxPollLimit)
	var sentence string
	switch ahead := slices.Index(next, it.ID); {
	case ahead < 0:
		sentence = fmt.Sprintf("Not yet: %s is ready, but %d or more items of %s come first, by status and then by age.",
			name, queue.MaxPollLimit, label)
	case ahead == 0:
		sentence = fmt.Sprintf("Yes: %s is next in %s.", name, label)
	case ahead < queue.DefaultPollLimit:
		sentence = fmt.Sprintf("Yes: %s is number %d in %s, behind %s.", name, ahead+1, label, IDs(next[:ahead], ahead))
	default:
		sentence = fmt.Sprintf("Only with limit=%d or more: %d items of %s come before %s, by status and then by age.",
			ahead+1, ahead, label, name)
	}
	condition := fmt.Sprintf(" The poll must name queue=%s, and include %s if it lists statuses.", label, it.Status)
	return sentence + condition, err
}

func whyAbsent(v *engine.View, it queue.Item, history []engine.Event) (string, queue.Rules, error) {
	var sentence string
	var rules queue.Rules
	if len(history) > 0 {
		sentence, rules = whyRemoved(v, history[0])
	} else {
		namesake, err := Namesake(v, it.Source, it.ID)
		if err != nil {
			return "", 0, err
		}
		sentence = fmt.Sprintf("No: data source %s has no item %s. %s",
			text.Brief(it.Source), ID(it.ID), cmp.Or(namesake, "A push would create it."))
	}
	if version := it.RetainedAt(v.Now); version != "" {
		sentence += fmt.Sprintf(" For another %s, indexing this id needs a version above %s.",
			text.Rough(it.RetainedUntil.Sub(v.Now)), text.Brief(version))
		rules |= queue.D3
	}
	return sentence, rules, nil
}

func whyRemoved(v *engine.View, removal engine.Event) (string, queue.Rules) {
	call, it := removal.Entry.Call, removal.Before
	cause := "the " + call.Op.String()
	var rules queue.Rules
	var withContainer bool
	switch call.Op {
	case queue.OpSweep:
		cause += " of " + text.Brief(call.Label())
		rules = queue.D4
		withContainer = it.Queue != call.Label()
	case queue.OpDelete:
		cause += " of " + ID(call.ID)
		rules = queue.D1
		withContainer = it.ID != call.ID
	}
	sentence := fmt.Sprintf("No: %s was removed by %s in %s", ID(it.ID), cause, cite(v, removal.Entry))
	if withContainer {
		sentence += ", along with its container " + ID(it.Container)
		rules |= queue.D5
	}
	return sentence + ".", rules
}

// Namesake points to the item that an unknown id may have meant: one in another
// data source, or one with another spelling. It is "" if there is none.
func Namesake(v *engine.View, source, id string) (string, error) {
	for _, other := range slices.Concat([]string{source}, v.Sources()) {
		for _, spelling := range cloudsearch.Spellings(id) {
			it, err := v.Item(other, spelling)
			if err != nil {
				return "", err
			}
			if it.LastCall() != 0 && (other != source || spelling != id) {
				return fmt.Sprintf("There is %s in source %s.", text.Brief(spelling), text.Brief(other)), nil
			}
		}
	}
	return "", nil
}

// Hold says in a few words what keeps an item from polls, or "ready".
func Hold(it queue.Item, now queue.Time) string {
	if it.HoldAt(now) == queue.Free {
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
	contained := when(loss.Contained > 0, " %s of them would be removed only because their container is.",
		text.Number(loss.Contained))
	return fmt.Sprintf("It would remove %s: %s.%s", text.Count(loss.Count, "item"), IDs(ids, loss.Count), contained) +
		hiddenNote(loss.Hidden, "would hide")
}

// Forecast says what a call that has not been made would do.
func Forecast(v *engine.View, c queue.Call) (string, error) {
	if c.Refuse != nil {
		return Call(queue.Entry{Call: c, Refusal: c.Refuse}), nil
	}
	switch c.Op {
	case queue.OpPush, queue.OpIndex, queue.OpDelete:
		entry, err := v.Preview(c)
		if err != nil {
			return "", err
		}
		if c.Op == queue.OpDelete && entry.Refusal == nil {
			return forecastRemoval(v, c)
		}
		return "If it passes: " + Call(entry), nil
	case queue.OpSweep:
		return forecastRemoval(v, c)
	case queue.OpPoll:
		limit, _, refusal := v.Moment().PollLimit(&c)
		if refusal != nil {
			return Call(queue.Entry{Call: c, Refusal: refusal}), nil
		}
		ids, err := v.Peek(c.Source, c.Label(), c.Statuses, limit)
		which := when(len(ids) > 0, ": %s", IDs(ids, len(ids)))
		return fmt.Sprintf("It would reserve %s%s.", text.Count(len(ids), "item"), which), err
	case queue.OpUnreserve:
		reserved := v.CountsOf(c.Source, c.Label()).Reserved
		return fmt.Sprintf("It would end %s.", text.Count(reserved, "reservation")), nil
	}
	return "It would change no item.", nil
}

func forecastRemoval(v *engine.View, c queue.Call) (string, error) {
	loss, err := v.WouldRemove(c, 3)
	return Loss(loss), err
}
