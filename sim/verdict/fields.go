package verdict

import (
	"cmp"
	"encoding/base64"
	"encoding/json"

	"github.com/indexq/indexq/engine"
)

// The fields that a listing can give. The others are named by their path in Google's Item, such as acl.readers,
// and a structured property as structuredData.NAME.
const (
	HashField  = "hash"
	TitleField = "metadata.title"
	URLField   = "metadata.sourceRepositoryUrl"
	TextField  = "content"
)

// Index lists the items of a data source with their documents. It is valid for as long as the view is.
func Index(v *engine.View, source string) Listing {
	return func(yield func(Entry, error) bool) {
		err := v.Each(engine.Scan{Source: source, Order: engine.IDOrder}, func(it engine.Item) bool {
			document, err := v.Document(it)
			return yield(entryOfItem(it, document), err) && err == nil
		})
		if err != nil {
			yield(Entry{}, err)
		}
	}
}

func entryOfItem(it engine.Item, document []byte) Entry {
	entry := Entry{ID: it.ID, Fields: documentFields(document)}
	if it.Hashes.Content != "" {
		entry.Fields[HashField] = it.Hashes.Content
	}
	switch itemType := entry.Fields["itemType"]; {
	case it.Version == "":
		entry.State = NeverIndexed
	case it.Status == engine.Error:
		entry.State = Failed
	case itemType == `"CONTAINER_ITEM"` || itemType == `"VIRTUAL_CONTAINER_ITEM"`:
		entry.State = IndexedContainer
	}
	return entry
}

func documentFields(document []byte) map[string]string {
	fields := map[string]string{}
	var parts struct {
		ItemType       json.RawMessage
		ACL, Metadata  map[string]json.RawMessage
		Content        struct{ InlineContent, ContentFormat string }
		StructuredData struct {
			Object struct{ Properties []json.RawMessage }
		}
	}
	if json.Unmarshal(document, &parts) != nil {
		parts.Content.InlineContent = base64.StdEncoding.EncodeToString(document)
	}
	set := func(name, value string) {
		if value != "" {
			fields[name] = value
		}
	}
	content, _ := base64.StdEncoding.DecodeString(parts.Content.InlineContent)
	set(TextField, string(content))
	set("content.contentFormat", parts.Content.ContentFormat)
	set("itemType", string(parts.ItemType))
	for name, value := range parts.ACL {
		set("acl."+name, string(value))
	}
	delete(parts.Metadata, "hash")
	for name, value := range parts.Metadata {
		var plain string
		_ = json.Unmarshal(value, &plain)
		set("metadata."+name, cmp.Or(plain, string(value)))
	}
	for _, property := range parts.StructuredData.Object.Properties {
		var named struct{ Name string }
		_ = json.Unmarshal(property, &named)
		fields["structuredData."+named.Name] += string(property)
	}
	return fields
}
