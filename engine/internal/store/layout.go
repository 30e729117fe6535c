package store

import (
	"slices"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// This file is the layout of format 2's records. Any change to it, other than a
// field at the end of a sparse record, makes old stores unreadable; and any
// change at all needs a new formatVersion, so that older programs refuse the store.

// recordTag begins the items, entries and parts of format 2. Those of format 1
// began with a true flag, a call's number or a count of changes, never with 0.
const recordTag = 0

// isFormat2 codes the tag of a record. It leaves a record of format 1 unread.
func (c *codec) isFormat2() bool {
	switch {
	case !c.reading:
		c.buf = append(c.buf, recordTag)
	case len(c.buf) > 0 && c.buf[0] == recordTag:
		c.buf = c.buf[1:]
	default:
		return false
	}
	return true
}

// itemRecord leaves out the source, which is in the key.
func (c *codec) itemRecord(it *queue.Item, source string) {
	if base := (queue.Item{Source: source}); c.isFormat2() {
		c.item(it, &base)
	} else {
		c.format1Item(it, &base)
	}
}

func (c *codec) partRecord(changes *[]queue.Change) {
	if c.isFormat2() {
		c.changes(changes, &queue.Item{})
	} else {
		c.format1Changes(changes, &queue.Item{})
	}
}

func (c *codec) entryRecord(e *queue.Entry) {
	if c.isFormat2() {
		c.entry(e)
	} else {
		c.format1Entry(e)
	}
}

// item codes it relative to base, which the reader must know.
func (c *codec) item(it, base *queue.Item) {
	if c.reading {
		*it = *base
	}
	s := c.sparse()
	s.text(&it.Source, base.Source)
	s.text(&it.ID, base.ID)
	sparseEnum(&s, &it.Status, base.Status)
	s.text(&it.Queue, base.Queue)
	sparseNumber(&s, &it.Place, base.Place)
	sparseNumber(&s, &it.Since, base.Since)
	sparseEnum(&s, &it.Hold, base.Hold)
	sparseNumber(&s, &it.Until, base.Until)
	s.text(&it.Payload, base.Payload)
	s.text(&it.Version, base.Version)
	s.hashes(&it.Hashes, base.Hashes)
	s.text(&it.Container, base.Container)
	if s.has(!slices.Equal(it.Errors, base.Errors)) {
		list(c, &it.Errors, c.repositoryError)
	}
	sparseNumber(&s, &it.Failures, base.Failures)
	s.text(&it.ProcessingError, base.ProcessingError)
	if s.has(len(it.ProcessingErrors)+len(base.ProcessingErrors) > 0) {
		list(c, &it.ProcessingErrors, c.processingError)
	}
	s.text(&it.Retained, base.Retained)
	sparseNumber(&s, &it.RetainedUntil, base.RetainedUntil)
	sparseNumber(&s, &it.Stored.Chain, base.Stored.Chain)
	sparseNumber(&s, &it.Stored.Document, base.Stored.Document)
	sparseNumber(&s, &it.Stored.DocumentSize, base.Stored.DocumentSize)
	sparseNumber(&s, &it.Stored.Last.Seq, base.Stored.Last.Seq)
	sparseNumber(&s, &it.Stored.Last.Part, base.Stored.Last.Part)
	s.digest(&it.Digest, base.Digest)
	sparseEnum(&s, &it.ItemType, base.ItemType)
	s.itemKey(&it.ACLParent, base.ACLParent)
}

func (s *sparse) hashes(h *queue.Hashes, base queue.Hashes) {
	s.text(&h.Content, base.Content)
	s.text(&h.Metadata, base.Metadata)
	s.text(&h.Data, base.Data)
}

func (s *sparse) digest(d *queue.Digest, base queue.Digest) {
	if s.has(*d != base) {
		number(s.c, &d.Document)
		number(s.c, &d.URL)
		number(s.c, &d.Content)
		s.c.flag(&d.HasContent)
		s.c.flag(&d.HasProperties)
		s.c.flag(&d.OnlyPermits)
	}
}

func (s *sparse) itemKey(k *queue.ItemKey, base queue.ItemKey) {
	if s.has(*k != base) {
		s.c.text(&k.Source)
		s.c.text(&k.ID)
	}
}

func (c *codec) repositoryError(e *queue.RepositoryError) {
	c.text(&e.Type)
	number(c, &e.HTTPStatus)
	c.text(&e.Message)
}

func (c *codec) processingError(e *cloudsearch.ProcessingError) {
	c.text((*string)(&e.Code))
	c.text(&e.Message)
	list(c, &e.Violations, func(v *cloudsearch.FieldViolation) {
		c.text(&v.Field)
		c.text(&v.Description)
	})
}

// changes codes each item before relative to base, and after relative to before.
func (c *codec) changes(changes *[]queue.Change, base *queue.Item) {
	list(c, changes, func(change *queue.Change) {
		c.item(&change.Before, base)
		c.item(&change.After, &change.Before)
	})
}

func (c *codec) call(call *queue.Call) {
	s := c.sparse()
	sparseEnum(&s, &call.Op, 0)
	s.text(&call.Connector, "")
	s.text(&call.Source, "")
	s.text(&call.ID, "")
	s.text(&call.Queue, "")
	sparseEnum(&s, &call.Type, 0)
	s.hashes(&call.Hashes, queue.Hashes{})
	s.text(&call.Payload, "")
	sparsePointer(&s, &call.Error, c.repositoryError)
	s.text(&call.Container, "")
	s.text(&call.Version, "")
	s.flag(&call.AutoVersion)
	sparseList(&s, &call.ProcessingErrors, c.processingError)
	s.digest(&call.Digest, queue.Digest{})
	sparseEnum(&s, &call.ItemType, 0)
	s.itemKey(&call.ACLParent, queue.ItemKey{})
	sparseNumber(&s, &call.DocumentRules, 0)
	sparseNumber(&s, &call.Limit, 0)
	sparseNumber(&s, &call.Statuses, 0)
	sparseEnum(&s, &call.Setting, 0)
	sparseNumber(&s, &call.Duration, 0)
	s.flag(&call.Remove)
	s.flag(&call.ValidateOnly)
	sparseList(&s, &call.Targets, func(seq *uint64) { number(c, seq) })
	sparsePointer(&s, &call.Wire, c.wire)
	sparsePointer(&s, &call.Refuse, c.refusal)
}

func (c *codec) wire(w *queue.Wire) {
	s := c.sparse()
	s.text(&w.Method, "")
	s.text(&w.URL, "")
	s.text(&w.Body, "")
	s.text(&w.Answer, "")
	s.text(&w.Note, "")
	s.text(&w.Route, "")
	if s.has(!w.Arrived.IsZero()) {
		c.realTime(&w.Arrived)
	}
	s.flag(&w.Held)
	s.text(&w.Fault, "")
	s.flag(&w.Injected)
	sparseNumber(&s, &w.Status, 0)
	s.flag(&w.Dropped)
	sparseNumber(&s, &w.UnfinishedUntil, 0)
}

func (c *codec) realTime(t *time.Time) {
	nanoseconds := queue.Time(t.UnixNano())
	number(c, &nanoseconds)
	if c.reading {
		*t = nanoseconds.UTC()
	}
}

func (c *codec) refusal(r *queue.Refusal) {
	enum(c, &r.Code)
	c.text(&r.Message)
}

func (c *codec) settings(s *queue.Settings) {
	for i := range s {
		number(c, &s[i])
	}
}

// baseItem is what the items of a call's entry are coded relative to.
func baseItem(c *queue.Call) queue.Item {
	return queue.Item{
		Source:    c.Source,
		ID:        c.ID,
		Queue:     c.Queue,
		Payload:   c.Payload,
		Version:   c.Version,
		Hashes:    c.Hashes,
		Digest:    c.Digest,
		ACLParent: c.ACLParent,
	}
}

func (c *codec) entry(e *queue.Entry) {
	number(c, &e.Seq)
	number(c, &e.At)
	c.settings(&e.Settings)
	c.call(&e.Call)
	base := baseItem(&e.Call)
	s := c.sparse()
	sparseNumber(&s, &e.Shift, 0)
	sparsePointer(&s, &e.SettingsBefore, c.settings)
	sparseNumber(&s, &e.Stored.Skew, 0)
	sparseNumber(&s, &e.Stored.Counter, 0)
	sparseNumber(&s, &e.Stored.Offset, 0)
	sparseNumber(&s, &e.Stored.LastReset, 0)
	sparseNumber(&s, &e.Stored.ResetBefore, 0)
	sparseNumber(&s, &e.Stored.LastRevert, 0)
	sparseNumber(&s, &e.Stored.Parts, 0)
	sparsePointer(&s, &e.Refusal, c.refusal)
	sparseNumber(&s, &e.Rules, 0)
	sparseNumber(&s, &e.DocumentRules, 0)
	sparseNumber(&s, &e.Count, 0)
	sparseNumber(&s, &e.Among, 0)
	sparseNumber(&s, &e.Total, 0)
	sparsePointer(&s, &e.Found, func(it *queue.Item) { c.item(it, &base) })
	if s.has(len(e.Changes) > 0) {
		c.changes(&e.Changes, &base)
	}
	sparseList(&s, &e.Named, func(change *queue.NamedChange) { c.namedChange(change, e.Call.Payload) })
	sparseNumber(&s, &e.Hidden, 0)
}

func (c *codec) namedChange(change *queue.NamedChange, payload string) {
	enum(c, &change.Key.Kind)
	c.text(&change.Key.Scope)
	c.text(&change.Key.Name)
	c.text(&change.Before)
	c.textLike(&change.After, payload)
}

func (c *codec) chain(ch *chain) {
	number(c, &ch.count)
	number(c, &ch.head)
	number(c, &ch.tail)
	number(c, &ch.earliest)
	number(c, &ch.latest)
	c.flag(&ch.reserved)
	c.flag(&ch.open)
}

func (c *codec) savedClock(saved *savedClock) {
	number(c, &saved.seq)
	number(c, &saved.reading)
}
