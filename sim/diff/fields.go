package diff

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// The fields that a listing can give. The others have the paths of cloudsearch.Field, such as acl.readers.
const (
	HashField  = "hash"
	TitleField = cloudsearch.PathTitle
	URLField   = cloudsearch.PathURL
	TextField  = cloudsearch.PathContent
	// ReadersField holds who can read the item, with inherited and denied readers worked out.
	ReadersField   = "readers"
	containerField = "metadata.containerName"
	dataPrefix     = "structuredData."
)

// Index lists the items of a data source with their documents. It is valid for as long as the view is.
func Index(v *engine.View, source string) Listing {
	return itemsOf(v, source, (&IndexReader{View: v}).Entry)
}

// Removed returns the items that a call took away, as they were before it.
func Removed(store *engine.Engine, e queue.Entry) (items []queue.Item, err error) {
	if e.Refusal != nil || e.Total == 0 || e.Call.Op != queue.OpSweep && e.Call.Op != queue.OpDelete {
		return nil, nil
	}
	err = store.Look(func(v *engine.View) error {
		return v.EachChange(e, func(c queue.Change) {
			if !c.After.Exists() {
				items = append(items, c.Before)
			}
		})
	})
	return items, err
}

// IndexReader makes entries of the items of one view, which keeps any failure to read.
type IndexReader struct {
	View   *engine.View
	access *access.Checker
}

// Entry describes an item with its document and its readers.
func (r *IndexReader) Entry(it queue.Item) Entry {
	entry := entryOfItem(it, nil)
	if entry.State == NeverIndexed {
		return entry
	}
	if r.access == nil {
		r.access, _ = access.NewChecker(r.View)
	}
	document, _ := r.View.ReadDocument(it)
	readers, _ := r.access.Readers(it, document)
	entry.Fields[ReadersField] = joinReaders(readers)
	addDocument(entry.Fields, document)
	addName(entry.Fields, containerField, it.Container)
	return entry
}

func itemsOf(v *engine.View, source string, describe func(queue.Item) Entry) Listing {
	return func(emit func(Entry) error) (err error) {
		// The store keeps items in this order. By id, each would be a read of its own.
		_ = v.Each(engine.Scan{Source: source, Order: engine.AgeOrder}, func(it queue.Item) bool {
			err = emit(describe(it))
			return err == nil
		})
		return cmp.Or(err, v.Err())
	}
}

func entryOfItem(it queue.Item, document []byte) Entry {
	entry := Entry{ID: it.ID, Fields: map[string]string{}}
	switch {
	case it.Version == "":
		entry.State = NeverIndexed
	case it.Status == queue.Error:
		entry.State = Failed
	}
	entry.Container = it.ItemType == queue.ContainerItem || it.ItemType == queue.VirtualContainerItem
	if document != nil {
		addDocument(entry.Fields, cloudsearch.ReadDocument(document))
	}
	addName(entry.Fields, containerField, it.Container)
	if it.Hashes.Content != "" {
		entry.Fields[HashField] = it.Hashes.Content
	}
	return entry
}

// addDocument adds the fields as items.get returns them, which is how an export has them, and the uploaded content.
func addDocument(fields map[string]string, document *cloudsearch.Document) {
	if content := cloudsearch.OrZero(document.Content).InlineContent; len(content) > 0 {
		fields[TextField] = string(content)
	}
	document.AsReturned()
	for _, field := range document.Fields() {
		fields[field.Path] = strings.Join(field.Values, "\n")
	}
	addName(fields, "acl.inheritAclFrom", cloudsearch.OrZero(document.ACL).InheritFrom)
}

// addName sets a field that names another item. The data source and the spelling may differ between two stores.
func addName(fields map[string]string, field, name string) {
	if _, id, isFullName := cloudsearch.SplitName(name); isFullName {
		name = id
	}
	if name != "" {
		fields[field] = cloudsearch.DisplayID(name)
	}
}

// sameValue allows for the ways in which other tools write the same hash, id, number or time.
func sameValue(field, got, want string) bool {
	switch {
	case got == want:
		return true
	case field == HashField:
		return plainHex(got) == plainHex(want)
	case field == containerField:
		return got == cloudsearch.DisplayID(want)
	case strings.HasPrefix(field, dataPrefix):
		return slices.EqualFunc(strings.Split(got, "\n"), strings.Split(want, "\n"), sameProperty)
	}
	return false
}

func sameProperty(got, want string) bool {
	gotTime, gotErr := time.Parse(time.RFC3339, got)
	wantTime, wantErr := time.Parse(time.RFC3339, want)
	if gotErr == nil && wantErr == nil {
		return gotTime.Equal(wantTime)
	}
	// Digits alone may be text, where 007 is not 7.
	gotNumber, gotErr := strconv.ParseFloat(got, 64)
	wantNumber, wantErr := strconv.ParseFloat(want, 64)
	isDouble := strings.ContainsAny(got+want, ".e")
	return got == want || gotErr == nil && wantErr == nil && isDouble && gotNumber == wantNumber
}

func plainHex(hash string) string {
	decoded, err := hex.DecodeString(strings.TrimPrefix(strings.TrimPrefix(hash, "0x"), `\x`))
	if err != nil {
		return hash
	}
	return cmp.Or(hex.EncodeToString(decoded), hash)
}

// Everyone is the reader that stands for all users.
var Everyone = cloudsearch.Everyone().String()

// joinReaders writes a ReadersField. Beside Everyone, no other reader matters.
func joinReaders(readers []string) string {
	if slices.Contains(readers, Everyone) {
		return Everyone
	}
	slices.Sort(readers)
	return strings.Join(slices.Compact(readers), "\n")
}

// AccessChange compares two values of ReadersField.
func AccessChange(before, after string) (gained, lost []string) {
	beyond := func(readers, others string) []string {
		known := strings.Split(others, "\n")
		return slices.DeleteFunc(strings.Split(readers, "\n"), func(reader string) bool {
			return reader == "" || others == Everyone || slices.Contains(known, reader)
		})
	}
	return beyond(after, before), beyond(before, after)
}

// longestWhole is the size of the longest value that is kept whole. Only a shortened value is longer.
const longestWhole = 128

// shorten bounds the size of a value, and keeps different values different. A long value becomes its start, its size
// and a digest.
func shorten(value string) string {
	if len(value) <= longestWhole {
		return value
	}
	digest := sha256.Sum256([]byte(value))
	return fmt.Sprintf("%s%d %x", value[:longestWhole], len(value), digest[:12])
}

// briefValue shows a result of shorten, without the digest.
func briefValue(value string) string {
	if value == "" {
		return "empty"
	}
	if len(value) <= longestWhole {
		return text.Brief(value)
	}
	digits, _, _ := strings.Cut(value[longestWhole:], " ")
	size, _ := strconv.Atoi(digits) // shorten wrote it
	start := fmt.Sprintf("%.40s…", strings.ToValidUTF8(value[:longestWhole], ""))
	return fmt.Sprintf("%s (%s)", text.Word(start), text.Count(size, "byte"))
}

func (d FieldDifference) describe() string {
	if d.Name == ReadersField {
		return DescribeAccess(AccessChange(d.Want, d.Got))
	}
	name, got, want := text.Safe(d.Name), briefValue(d.Got), briefValue(d.Want)
	if got == want {
		return fmt.Sprintf("%s is %s on both sides, and differs in the part that is not shown", name, got)
	}
	return fmt.Sprintf("%s is %s, and should be %s", name, got, want)
}

// DescribeAccess says who gained access and who lost it, in text that is safe to print.
func DescribeAccess(gained, lost []string) string {
	var parts []string
	if len(gained) > 0 {
		parts = append(parts, text.List(gained, len(gained))+" gained access")
	}
	if len(lost) > 0 {
		parts = append(parts, text.List(lost, len(lost))+" lost access")
	}
	return strings.Join(parts, ", and ")
}
