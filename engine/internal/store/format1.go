package store

import (
	"cmp"
	"strings"

	"github.com/indexq/indexq/engine/queue"
)

// This file reads the items, parts and entries of format 1, and converts them.
// Nothing writes them any more.

func format1Optional[T any](c *codec, p **T, layout func(*T)) {
	if c.flag(new(bool)) {
		*p = new(T)
		layout(*p)
	}
}

func (c *codec) format1Item(it, base *queue.Item) {
	c.textLike(&it.Source, base.Source)
	c.textLike(&it.ID, base.ID)
	enum(c, &it.Status)
	c.textLike(&it.Queue, base.Queue)
	number(c, &it.Place)
	number(c, &it.Since)
	enum(c, &it.Hold)
	number(c, &it.Until)
	c.textLike(&it.Payload, base.Payload)
	c.textLike(&it.Version, base.Version)
	c.format1Hashes(&it.Hashes, base.Hashes)
	c.textLike(&it.Container, base.Container)
	list(c, &it.Errors, c.repositoryError)
	number(c, &it.Failures)
	c.text(&it.ProcessingError)
	c.text(&it.Retained)
	number(c, &it.RetainedUntil)
	number(c, &it.Stored.Chain)
	number(c, &it.Stored.Document)
	number(c, &it.Stored.Last.Seq)
	number(c, &it.Stored.Last.Part)
	it.SetProcessingErrors(nil, it.ProcessingError)
}

func (c *codec) format1Hashes(h *queue.Hashes, base queue.Hashes) {
	c.textLike(&h.Content, base.Content)
	c.textLike(&h.Metadata, base.Metadata)
	c.textLike(&h.Data, base.Data)
}

func (c *codec) format1Changes(changes *[]queue.Change, base *queue.Item) {
	list(c, changes, func(change *queue.Change) {
		c.format1Item(&change.Before, base)
		c.format1Item(&change.After, &change.Before)
	})
}

func (c *codec) format1Call(call *queue.Call) {
	enum(c, &call.Op)
	c.text(&call.Connector)
	c.text(&call.Source)
	c.text(&call.ID)
	c.text(&call.Queue)
	enum(c, &call.Type)
	c.format1Hashes(&call.Hashes, queue.Hashes{})
	c.text(&call.Payload)
	format1Optional(c, &call.Error, c.repositoryError)
	c.text(&call.Container)
	c.text(&call.Version)
	c.flag(&call.AutoVersion)
	number(c, &call.Limit)
	number(c, &call.Statuses)
	enum(c, &call.Setting)
	number(c, &call.Duration)
	list(c, &call.Targets, func(seq *uint64) { number(c, seq) })
	format1Optional(c, &call.Wire, func(w *queue.Wire) {
		c.text(&w.Method)
		c.text(&w.URL)
		c.text(&w.Body)
		c.text(&w.Answer)
		c.text(&w.Note)
	})
	format1Optional(c, &call.Refuse, c.refusal)
}

func (c *codec) format1Entry(e *queue.Entry) {
	number(c, &e.Seq)
	number(c, &e.At)
	number(c, &e.Shift)
	c.settings(&e.Settings)
	format1Optional(c, &e.SettingsBefore, c.settings)
	number(c, &e.Stored.Skew)
	number(c, &e.Stored.Counter)
	number(c, &e.Stored.Offset)
	number(c, &e.Stored.LastReset)
	number(c, &e.Stored.ResetBefore)
	number(c, &e.Stored.Parts)
	c.format1Call(&e.Call)
	format1Optional(c, &e.Refusal, c.refusal)
	number(c, &e.Rules)
	number(c, &e.Count)
	number(c, &e.Among)
	number(c, &e.Total)
	base := baseItem(&e.Call)
	format1Optional(c, &e.Found, func(it *queue.Item) { c.format1Item(it, &base) })
	c.format1Changes(&e.Changes, &base)
	var checkpoints []format1Checkpoint
	list(c, &checkpoints, func(change *format1Checkpoint) {
		c.text(&change.Source)
		c.text(&change.Name)
		c.text(&change.Before)
		c.textLike(&change.After, e.Call.Payload)
	})
	convertFormat1Entry(e, checkpoints)
}

func convertFormat1Entry(e *queue.Entry, checkpoints []format1Checkpoint) {
	e.Stored.LastRevert = e.Seq // it was not stored, and too high a value is safe
	for _, change := range checkpoints {
		e.Named = append(e.Named, convertFormat1Checkpoint(change)...)
	}
	call := &e.Call
	switch {
	case call.Op != queue.OpCheckpoint:
	case call.Wire != nil:
		call.Op, call.ID = queue.OpSchema, ""
	case len(e.Named) == 1:
		converted := e.Named[0].Key.Call(call.Payload)
		call.Op, call.ID = converted.Op, converted.ID
	}
	if call.Wire != nil {
		convertFormat1Wire(e)
	}
}

// format1Checkpoint is one checkpoint before and after a call.
type format1Checkpoint struct{ Source, Name, Before, After string }

func convertFormat1Checkpoint(c format1Checkpoint) []queue.NamedChange {
	from := format1Key(c.Source, c.Name, cmp.Or(c.Before, c.After))
	to := format1Key(c.Source, c.Name, cmp.Or(c.After, c.Before))
	if from == to {
		return []queue.NamedChange{{Key: to, Before: c.Before, After: c.After}}
	}
	return []queue.NamedChange{{Key: from, Before: c.Before}, {Key: to, After: c.After}}
}

// convertFormat1Wire recovers the facts that format 1 kept only as text.
func convertFormat1Wire(e *queue.Entry) {
	wire := e.Call.Wire
	for note := range strings.SplitSeq(wire.Note, ", ") {
		if fault, isFault := strings.CutPrefix(note, "fault "); isFault {
			wire.Fault = fault
		}
		wire.Held = wire.Held || note == "held"
		wire.Dropped = wire.Dropped || note == "fault drop"
	}
	wire.Injected = wire.Note != "" && e.Call.Refuse != nil
	if e.Call.Op == queue.OpSweep && wire.Answer == "unfinished" {
		// For how long was not stored. The operation ended with the process at the latest.
		wire.UnfinishedUntil = e.At + 1
	}
}
