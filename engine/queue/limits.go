package queue

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// Google's limits. They differ between calls.
const (
	maxPushQueue    = 512
	maxPollQueue    = 100
	maxPushPayload  = 8192
	maxIndexPayload = 10000
	maxHash         = 2048
	maxVersion      = 1024
	maxErrorMessage = 8192
)

// maxSetting is our own limit, which keeps deadlines from overflowing.
const maxSetting = 3650 * 24 * time.Hour

// checker keeps the first limit that a call breaks.
type checker struct{ refusal *Refusal }

func (k *checker) require(ok bool, message string) {
	if !ok && k.refusal == nil {
		k.refusal = &Refusal{InvalidArgument, message}
	}
}

func (k *checker) within(field string, size, limit int, unit string) {
	if size > limit {
		k.require(false, fmt.Sprintf("%s has %d %s; the limit is %d", field, size, unit, limit))
	}
}

func (k *checker) bytes(field, value string, limit int) { k.within(field, len(value), limit, "bytes") }

func (k *checker) characters(field, value string, limit int) {
	if len(value) > limit {
		k.within(field, utf8.RuneCountInString(value), limit, "characters")
	}
	if !utf8.ValidString(value) {
		k.require(false, field+" is not UTF-8 text")
	}
}

// name lets an id be any bytes, as a file's name may be.
func (k *checker) name(field, source, id string) {
	k.require(id != "", "the item's id is empty")
	size := len("datasources//items/") + utf8.RuneCountInString(source) + utf8.RuneCountInString(id)
	k.within(field, size, cloudsearch.MaxNameLength, "characters")
}

func (k *checker) source(name string) {
	k.require(name != "", "the data source's name is empty")
	k.require(!strings.Contains(name, "/"), "a data source's name cannot hold a slash")
	k.characters("data source name", name, cloudsearch.MaxNameLength)
}

// item checks the fields that push, index and import share.
func (k *checker) item(c *Call, queueLimit, payloadLimit int) {
	k.name("item name", c.Source, c.ID)
	k.characters("queue", c.Queue, queueLimit)
	k.bytes("payload", c.Payload, payloadLimit)
	k.characters("content hash", c.Hashes.Content, maxHash)
	k.characters("metadata hash", c.Hashes.Metadata, maxHash)
	k.characters("structured data hash", c.Hashes.Data, maxHash)
	k.bytes("version", c.Version, maxVersion)
	if c.Container != "" {
		k.name("container name", c.Source, c.Container)
	}
	if c.Error != nil {
		k.characters("repository error message", c.Error.Message, maxErrorMessage)
	}
}

func (k *checker) call(c *Call) {
	if c.Op.HasSource() {
		k.source(c.Source)
	}
	switch c.Op {
	case OpPush:
		k.item(c, maxPushQueue, maxPushPayload)
	case OpIndex, OpDelete, OpGet, OpFail:
		k.item(c, maxPollQueue, maxIndexPayload)
	case OpPoll:
		k.characters("queue", c.Queue, maxPollQueue)
	case OpSweep, OpUnreserve:
		k.characters("queue", c.Queue, maxPushQueue)
	case OpMember:
		k.require(c.ID != "" && c.Payload != "", "a membership needs a group and a member")
	case OpIdentity:
		k.require(c.ID != "", "the external id is empty")
	case OpStrict:
		k.require(c.Payload == "" || c.Payload == present, `the payload of a strict call is "on" or empty`)
	case OpCheckpoint, OpTraversal:
		k.require(c.ID != "", "the checkpoint's name is empty")
	case OpAdvance:
		k.require(c.Duration >= 0, "the clock cannot go back")
	case OpSet:
		k.require(c.Duration >= 0 && c.Duration <= maxSetting, "a setting must be between 0 and 3650 days")
		k.require(c.Duration > 0 || c.Setting != SettingReservation, "a reservation must last longer than 0")
	}
}

// CheckEnums refuses a value that the store could write but not read back.
func CheckEnums(c *Call) *Refusal {
	var k checker
	k.require(c.Op != 0, "the call has no operation")
	checkEnum(&k, "Op", c.Op)
	checkEnum(&k, "Type", c.Type)
	checkEnum(&k, "ItemType", c.ItemType)
	checkEnum(&k, "Statuses", c.Statuses)
	checkEnum(&k, "Setting", c.Setting)
	k.require(c.DocumentRules&^AllDocumentRules == 0, "DocumentRules holds a rule that does not exist")
	if c.Refuse != nil {
		checkEnum(&k, "Refuse.Code", c.Refuse.Code)
	}
	return k.refusal
}

func checkEnum[T interface {
	~uint8
	Valid() bool
}](k *checker, field string, value T) {
	if !value.Valid() {
		k.require(false, fmt.Sprintf("%s is %d, which is not one of its values", field, uint8(value)))
	}
}

// Clip cuts down a refused call, so that the journal's entries stay small. What
// is left is still past every limit, so a replay is refused as well.
func Clip(c *Call) {
	const keep = 4*maxErrorMessage + 4
	fields := []*string{&c.Source, &c.ID, &c.Queue, &c.Payload, &c.Version, &c.Container,
		&c.Hashes.Content, &c.Hashes.Metadata, &c.Hashes.Data, &c.ACLParent.Source, &c.ACLParent.ID}
	if c.Error != nil {
		reported := *c.Error
		c.Error = &reported
		fields = append(fields, &reported.Message)
	}
	for _, field := range fields {
		*field = (*field)[:min(len(*field), keep)]
	}
}

// RefusalBeforeRules returns the refusal of a call that no rule gets to see.
func RefusalBeforeRules(c *Call) *Refusal {
	k := checker{c.Refuse}
	k.call(c)
	return k.refusal
}
