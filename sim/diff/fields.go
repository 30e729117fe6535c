package diff

import (
	"cmp"
	"encoding/hex"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// The fields that a listing can give. The others have the paths of cloudsearch.Field, such as acl.readers.
const (
	HashField  = "hash"
	TitleField = cloudsearch.PathTitle
	URLField   = cloudsearch.PathURL
	TextField  = cloudsearch.PathContent
)

// Index lists the items of a data source with their documents. It is valid for as long as the view is.
func Index(v *engine.View, source string) Listing {
	return itemsOf(v, source, func(it engine.Item) (Entry, error) {
		document, err := v.Document(it)
		return entryOfItem(it, document), err
	})
}

func itemsOf(v *engine.View, source string, describe func(engine.Item) (Entry, error)) Listing {
	return func(yield func(Entry, error) bool) {
		// The store keeps items in this order. By id, each would be a read of its own.
		err := v.Each(engine.Scan{Source: source, Order: engine.AgeOrder}, func(it engine.Item) bool {
			entry, err := describe(it)
			return yield(entry, err) && err == nil
		})
		if err != nil {
			yield(Entry{}, err)
		}
	}
}

func entryOfItem(it engine.Item, document []byte) Entry {
	entry := Entry{ID: it.ID, Fields: map[string]string{}}
	switch {
	case it.Version == "":
		entry.State = NeverIndexed
	case it.Status == engine.Error:
		entry.State = Failed
	}
	entry.Container = it.ItemType == engine.ContainerItem || it.ItemType == engine.VirtualContainerItem
	if document != nil {
		addDocument(entry.Fields, cloudsearch.ReadDocument(document))
	}
	addName(entry.Fields, "metadata.containerName", it.Container)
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

// sameValue lets hexadecimal hashes differ as PowerShell and SQL tools print them.
func sameValue(field, got, want string) bool {
	return got == want || field == HashField && plainHex(got) == plainHex(want)
}

func plainHex(hash string) string {
	decoded, err := hex.DecodeString(strings.TrimPrefix(strings.TrimPrefix(hash, "0x"), `\x`))
	if err != nil {
		return hash
	}
	return cmp.Or(hex.EncodeToString(decoded), hash)
}
