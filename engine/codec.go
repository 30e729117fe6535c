package engine

import (
	"encoding/binary"
	"errors"
	"time"
)

var errDamaged = errors.New("the store holds a damaged record")

// codec writes or reads the store's binary format. Each record's layout is one
// function that serves both ways, so the two cannot drift apart. A change to a
// layout is a new format version.
type codec struct {
	buf     []byte
	reading bool
	format1 bool // the record is of format 1; see recordReader
	err     error
}

func reader(buf []byte) *codec { return &codec{buf: buf, reading: true} }

func number[T ~uint8 | ~int | ~int64 | ~uint64](c *codec, v *T) {
	if !c.reading {
		c.buf = binary.AppendUvarint(c.buf, uint64(*v))
		return
	}
	n, size := binary.Uvarint(c.buf)
	if size <= 0 {
		c.fail()
		return
	}
	*v, c.buf = T(n), c.buf[size:]
}

// enum is number for values that index a table of names.
func enum[T ~uint8](c *codec, v *T, highest T) {
	if number(c, v); c.reading && *v > highest {
		*v = 0
		c.fail()
	}
}

func (c *codec) fail() { c.buf, c.err = nil, errDamaged }

// length codes the size of something whose every element takes a byte or more.
func (c *codec) length(n int) int {
	if number(c, &n); c.reading && (n < 0 || n > len(c.buf)) {
		c.fail()
		return 0
	}
	return n
}

func (c *codec) flag(v *bool) bool {
	var n uint8
	if *v {
		n = 1
	}
	if number(c, &n); c.reading {
		*v = n != 0
	}
	return *v
}

func (c *codec) text(s *string) {
	n := c.length(len(*s))
	if c.reading {
		*s, c.buf = string(c.buf[:n]), c.buf[n:]
	} else {
		c.buf = append(c.buf, *s...)
	}
}

// textLike spends one byte on a text that equals base.
func (c *codec) textLike(s *string, base string) {
	if same := *s == base; !c.flag(&same) {
		c.text(s)
	} else if c.reading {
		*s = base
	}
}

func list[T any](c *codec, s *[]T, each func(*T)) {
	if n := c.length(len(*s)); c.reading && n > 0 {
		*s = make([]T, n)
	}
	for i := range *s {
		each(&(*s)[i])
	}
}

func optional[T any](c *codec, p **T, layout func(*T)) {
	if present := *p != nil; c.flag(&present) {
		if c.reading {
			*p = new(T)
		}
		layout(*p)
	}
}

// item codes it relative to base, which the reader must know.
func (c *codec) item(it, base *Item) {
	c.textLike(&it.Source, base.Source)
	c.textLike(&it.ID, base.ID)
	enum(c, &it.Status, Accepted)
	c.textLike(&it.Queue, base.Queue)
	number(c, &it.Place)
	number(c, &it.Since)
	enum(c, &it.Hold, AcceptedHold)
	number(c, &it.Until)
	c.textLike(&it.Payload, base.Payload)
	c.textLike(&it.Version, base.Version)
	c.hashes(&it.Hashes, base.Hashes)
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
	if c.format1 {
		it.setProcessingErrors(nil, it.ProcessingError)
		return
	}
	list(c, &it.ProcessingErrors, c.processingError)
	c.digest(&it.Digest, base.Digest)
	enum(c, &it.ItemType, VirtualContainerItem)
	c.textLike(&it.ACLParent.Source, base.ACLParent.Source)
	c.textLike(&it.ACLParent.ID, base.ACLParent.ID)
}

func (c *codec) processingError(e *ProcessingError) {
	c.text(&e.Code)
	c.text(&e.Message)
	list(c, &e.Violations, func(v *FieldViolation) {
		c.text(&v.Field)
		c.text(&v.Description)
	})
}

func (c *codec) digest(d *Digest, base Digest) {
	if same := *d == base; !c.flag(&same) {
		number(c, &d.Document)
		number(c, &d.URL)
		number(c, &d.Content)
		c.flag(&d.HasContent)
	} else if c.reading {
		*d = base
	}
}

func (c *codec) hashes(h *Hashes, base Hashes) {
	c.textLike(&h.Content, base.Content)
	c.textLike(&h.Metadata, base.Metadata)
	c.textLike(&h.Data, base.Data)
}

func (c *codec) repositoryError(e *RepositoryError) {
	c.text(&e.Type)
	number(c, &e.HTTPStatus)
	c.text(&e.Message)
}

// An item's record leaves out its source, which is in the key.
func encodeItem(buf []byte, it *Item) []byte {
	c := codec{buf: append(buf, recordTag)}
	c.item(it, &Item{Source: it.Source})
	return c.buf
}

func decodeItem(buf []byte, source string) (Item, error) {
	var it Item
	c := recordReader(buf)
	c.item(&it, &Item{Source: source})
	return it, c.err
}

// changes codes each item before relative to base, and after relative to before.
func (c *codec) changes(changes *[]Change, base *Item) {
	list(c, changes, func(change *Change) {
		c.item(&change.Before, base)
		c.item(&change.After, &change.Before)
	})
}

func (c *codec) call(call *Call) {
	enum(c, &call.Op, OpStrict)
	c.text(&call.Connector)
	c.text(&call.Source)
	c.text(&call.ID)
	c.text(&call.Queue)
	enum(c, &call.Type, PushRequeue)
	c.hashes(&call.Hashes, Hashes{})
	c.text(&call.Payload)
	optional(c, &call.Error, c.repositoryError)
	c.text(&call.Container)
	c.text(&call.Version)
	c.flag(&call.AutoVersion)
	number(c, &call.Limit)
	number(c, &call.Statuses)
	enum(c, &call.Setting, settingCount-1)
	number(c, &call.Duration)
	list(c, &call.Targets, func(seq *uint64) { number(c, seq) })
	optional(c, &call.Wire, c.wire)
	optional(c, &call.Refuse, c.refusal)
	if c.format1 {
		return
	}
	list(c, &call.ProcessingErrors, c.processingError)
	c.digest(&call.Digest, Digest{})
	enum(c, &call.ItemType, VirtualContainerItem)
	c.text(&call.ACLParent.Source)
	c.text(&call.ACLParent.ID)
	number(c, &call.DocumentRules)
	c.flag(&call.Remove)
}

func (c *codec) wire(w *Wire) {
	c.text(&w.Method)
	c.text(&w.URL)
	c.text(&w.Body)
	c.text(&w.Answer)
	c.text(&w.Note)
	if c.format1 {
		return
	}
	c.text(&w.Route)
	c.realTime(&w.Arrived)
	c.flag(&w.Held)
	c.text(&w.Fault)
	c.flag(&w.Injected)
	number(c, &w.Status)
	c.flag(&w.Dropped)
	number(c, &w.UnfinishedUntil)
}

func (c *codec) realTime(t *time.Time) {
	var nanoseconds Time
	if !t.IsZero() {
		nanoseconds = Time(t.UnixNano())
	}
	number(c, &nanoseconds)
	if c.reading && nanoseconds != 0 {
		*t = nanoseconds.UTC()
	}
}

func (c *codec) refusal(r *Refusal) {
	enum(c, &r.Code, Unknown)
	c.text(&r.Message)
}

func (c *codec) settings(s *Settings) {
	for i := range s {
		number(c, &s[i])
	}
}

func (c *codec) entry(e *Entry) {
	number(c, &e.Seq)
	number(c, &e.At)
	number(c, &e.Shift)
	c.settings(&e.Settings)
	optional(c, &e.SettingsBefore, c.settings)
	number(c, &e.skew)
	number(c, &e.counter)
	number(c, &e.offset)
	number(c, &e.lastReset)
	number(c, &e.resetBefore)
	number(c, &e.parts)
	c.call(&e.Call)
	optional(c, &e.Refusal, c.refusal)
	number(c, &e.Rules)
	number(c, &e.Count)
	number(c, &e.Among)
	number(c, &e.Total)
	base := Item{Source: e.Call.Source, ID: e.Call.ID, Queue: e.Call.Queue, Payload: e.Call.Payload,
		Version: e.Call.Version, Hashes: e.Call.Hashes, Digest: e.Call.Digest, ACLParent: e.Call.ACLParent}
	optional(c, &e.Found, func(it *Item) { c.item(it, &base) })
	c.changes(&e.Changes, &base)
	if c.format1 {
		c.finishFormat1Entry(e)
		return
	}
	number(c, &e.DocumentRules)
	list(c, &e.Named, func(change *NamedChange) {
		enum(c, &change.Key.Kind, NamedStrict)
		c.text(&change.Key.Scope)
		c.text(&change.Key.Name)
		c.text(&change.Before)
		c.textLike(&change.After, e.Call.Payload)
	})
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
