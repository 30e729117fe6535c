package engine

import (
	"cmp"
	"strings"
)

// This file reads the items, parts and entries of format 1, and converts them.
// Nothing writes them any more.

func format1Optional[T any](c *codec, p **T, layout func(*T)) {
	if c.flag(new(bool)) {
		layout(pointee(c, p))
	}
}

func (c *codec) format1Item(it, base *Item) {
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
	number(c, &it.chain)
	number(c, &it.document)
	number(c, &it.last.seq)
	number(c, &it.last.part)
	it.setProcessingErrors(nil, it.ProcessingError)
}

func (c *codec) format1Hashes(h *Hashes, base Hashes) {
	c.textLike(&h.Content, base.Content)
	c.textLike(&h.Metadata, base.Metadata)
	c.textLike(&h.Data, base.Data)
}

func (c *codec) format1Changes(changes *[]Change, base *Item) {
	list(c, changes, func(change *Change) {
		c.format1Item(&change.Before, base)
		c.format1Item(&change.After, &change.Before)
	})
}

func (c *codec) format1Call(call *Call) {
	enum(c, &call.Op)
	c.text(&call.Connector)
	c.text(&call.Source)
	c.text(&call.ID)
	c.text(&call.Queue)
	enum(c, &call.Type)
	c.format1Hashes(&call.Hashes, Hashes{})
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
	format1Optional(c, &call.Wire, func(w *Wire) {
		c.text(&w.Method)
		c.text(&w.URL)
		c.text(&w.Body)
		c.text(&w.Answer)
		c.text(&w.Note)
	})
	format1Optional(c, &call.Refuse, c.refusal)
}

func (c *codec) format1Entry(e *Entry) {
	number(c, &e.Seq)
	number(c, &e.At)
	number(c, &e.Shift)
	c.settings(&e.Settings)
	format1Optional(c, &e.SettingsBefore, c.settings)
	number(c, &e.skew)
	number(c, &e.counter)
	number(c, &e.offset)
	number(c, &e.lastReset)
	number(c, &e.resetBefore)
	number(c, &e.parts)
	c.format1Call(&e.Call)
	format1Optional(c, &e.Refusal, c.refusal)
	number(c, &e.Rules)
	number(c, &e.Count)
	number(c, &e.Among)
	number(c, &e.Total)
	base := e.Call.baseItem()
	format1Optional(c, &e.Found, func(it *Item) { c.format1Item(it, &base) })
	c.format1Changes(&e.Changes, &base)
	var checkpoints []CheckpointChange
	list(c, &checkpoints, func(change *CheckpointChange) {
		c.text(&change.Source)
		c.text(&change.Name)
		c.text(&change.Before)
		c.textLike(&change.After, e.Call.Payload)
	})
	convertFormat1Entry(e, checkpoints)
}

func convertFormat1Entry(e *Entry, checkpoints []CheckpointChange) {
	e.lastRevert = e.Seq // it was not stored, and too high a value is safe
	for _, change := range checkpoints {
		e.Named = append(e.Named, convertFormat1Checkpoint(change)...)
	}
	call := &e.Call
	switch {
	case call.Op != OpCheckpoint:
	case call.Wire != nil:
		call.Op, call.ID = OpSchema, ""
	case len(e.Named) == 1:
		converted := e.Named[0].Key.Call(call.Payload)
		call.Op, call.ID = converted.Op, converted.ID
	}
	if call.Wire != nil {
		convertFormat1Wire(e)
	}
}

func convertFormat1Checkpoint(c CheckpointChange) []NamedChange {
	from := format1Key(c.Source, c.Name, cmp.Or(c.Before, c.After))
	to := format1Key(c.Source, c.Name, cmp.Or(c.After, c.Before))
	if from == to {
		return []NamedChange{{Key: to, Before: c.Before, After: c.After}}
	}
	return []NamedChange{{Key: from, Before: c.Before}, {Key: to, After: c.After}}
}

// convertFormat1Wire recovers the facts that format 1 kept only as text.
func convertFormat1Wire(e *Entry) {
	wire := e.Call.Wire
	for note := range strings.SplitSeq(wire.Note, ", ") {
		if fault, isFault := strings.CutPrefix(note, "fault "); isFault {
			wire.Fault = fault
		}
		wire.Held = wire.Held || note == "held"
		wire.Dropped = wire.Dropped || note == "fault drop"
	}
	wire.Injected = wire.Note != "" && e.Call.Refuse != nil
	if e.Call.Op == OpSweep && wire.Answer == "unfinished" {
		// For how long was not stored. The operation ended with the process at the latest.
		wire.UnfinishedUntil = e.At + 1
	}
}
