package explain

import (
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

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
func Forecast(v *engine.View, c engine.Call) (string, error) {
	if c.Refuse != nil {
		return Call(engine.Entry{Call: c, Refusal: c.Refuse}), nil
	}
	switch c.Op {
	case engine.OpPush, engine.OpIndex, engine.OpDelete:
		entry, err := v.Preview(c)
		if err != nil {
			return "", err
		}
		if c.Op == engine.OpDelete && entry.Refusal == nil {
			return forecastRemoval(v, c)
		}
		return "If it passes: " + Call(entry), nil
	case engine.OpSweep:
		return forecastRemoval(v, c)
	case engine.OpPoll:
		limit, _, refusal := v.Moment().PollLimit(&c)
		if refusal != nil {
			return Call(engine.Entry{Call: c, Refusal: refusal}), nil
		}
		ids, err := v.Peek(c.Source, c.Label(), c.Statuses, limit)
		which := when(len(ids) > 0, ": %s", IDs(ids, len(ids)))
		return fmt.Sprintf("It would reserve %s%s.", text.Count(len(ids), "item"), which), err
	case engine.OpUnreserve:
		reserved := v.CountsOf(c.Source, c.Label()).Reserved
		return fmt.Sprintf("It would end %s.", text.Count(reserved, "reservation")), nil
	}
	return "It would change no item.", nil
}

func forecastRemoval(v *engine.View, c engine.Call) (string, error) {
	loss, err := v.WouldRemove(c, 3)
	return Loss(loss), err
}
