package cloudsearch

import (
	"encoding/binary"
	"fmt"

	"github.com/cespare/xxhash/v2"
)

// Document is the part of an item that an index call sets and search reads.
type Document struct {
	ItemType       ItemType        `json:"itemType,omitempty"`
	ACL            *ACL            `json:"acl,omitempty"`
	Metadata       *Metadata       `json:"metadata,omitempty"`
	StructuredData *StructuredData `json:"structuredData,omitempty"`
	Content        *Content        `json:"content,omitempty"`
}

// Metadata describes a document.
type Metadata struct {
	Title                 string                 `json:"title,omitempty" max:"2048"`
	SourceRepositoryURL   string                 `json:"sourceRepositoryUrl,omitempty" max:"2048"`
	ContainerName         string                 `json:"containerName,omitempty" max:"1536"`
	ObjectType            string                 `json:"objectType,omitempty" max:"256"`
	MimeType              string                 `json:"mimeType,omitempty" max:"256"`
	ContentLanguage       string                 `json:"contentLanguage,omitempty" max:"32"`
	CreateTime            Timestamp              `json:"createTime,omitempty"`
	UpdateTime            Timestamp              `json:"updateTime,omitempty"`
	Keywords              []string               `json:"keywords,omitempty" max:"100" each:"8192"`
	Interactions          []Interaction          `json:"interactions,omitempty" max:"1000"`
	ContextAttributes     []ContextAttribute     `json:"contextAttributes,omitempty" max:"10"`
	SearchQualityMetadata *SearchQualityMetadata `json:"searchQualityMetadata,omitempty"`
	Hash                  string                 `json:"hash,omitempty"`
}

// Interaction records that a user viewed or edited a document.
type Interaction struct {
	Type            InteractionType `json:"type,omitempty"`
	Principal       *Principal      `json:"principal,omitempty"`
	InteractionTime Timestamp       `json:"interactionTime,omitempty"`
}

// ContextAttribute is a named attribute that Google uses for ranking.
type ContextAttribute struct {
	Name   string   `json:"name,omitempty" max:"32"`
	Values []string `json:"values,omitempty" max:"10" each:"32"`
}

// SearchQualityMetadata holds a hint for ranking, from 0 to 1.
type SearchQualityMetadata struct {
	Quality Double `json:"quality,omitempty"`
}

// Content is a document's text or file. A request gives it either inline or by reference to an upload. A stored
// document always has the bytes in InlineContent, beside the reference if they were uploaded.
type Content struct {
	InlineContent  []byte         `json:"inlineContent,omitempty" max:"102400"`
	ContentDataRef *UploadItemRef `json:"contentDataRef,omitempty"`
	ContentFormat  ContentFormat  `json:"contentFormat,omitempty"`
	Hash           string         `json:"hash,omitempty"`
}

// UploadItemRef names an upload.
type UploadItemRef struct {
	Name string `json:"name,omitempty" max:"2048"`
}

// StructuredData holds the values of the properties that a schema defines.
type StructuredData struct {
	Object *Object `json:"object,omitempty"`
	Hash   string  `json:"hash,omitempty"`
}

// Object is a list of properties. Google calls it StructuredDataObject.
type Object struct {
	Properties []Property `json:"properties,omitempty" max:"1000"`
}

// Property is a name and values of one type. Google calls it NamedProperty.
type Property struct {
	Name            string             `json:"name,omitempty" max:"256"`
	BooleanValue    *bool              `json:"booleanValue,omitempty"`
	DateValues      *Values[Date]      `json:"dateValues,omitempty"`
	DoubleValues    *Values[Double]    `json:"doubleValues,omitempty"`
	EnumValues      *EnumValues        `json:"enumValues,omitempty"`
	HTMLValues      *TextValues        `json:"htmlValues,omitempty"`
	IntegerValues   *Values[Int64]     `json:"integerValues,omitempty"`
	ObjectValues    *Values[Object]    `json:"objectValues,omitempty"`
	TextValues      *TextValues        `json:"textValues,omitempty"`
	TimestampValues *Values[Timestamp] `json:"timestampValues,omitempty"`
}

// Values are the values of a property.
type Values[T any] struct {
	Values []T `json:"values,omitempty"`
}

// EnumValues are the values of an enum property.
type EnumValues struct {
	Values []string `json:"values,omitempty" each:"32"`
}

// TextValues are the values of a text or HTML property.
type TextValues struct {
	Values []string `json:"values,omitempty" each:"2048"`
}

// OrZero returns what part points to, or the zero value if it is nil. It reads a part that a message may lack.
func OrZero[T any](part *T) (value T) {
	if part != nil {
		value = *part
	}
	return value
}

// Hashes returns the three hashes that a push compares.
func (d *Document) Hashes() (content, metadata, structuredData string) {
	return OrZero(d.Content).Hash, OrZero(d.Metadata).Hash, OrZero(d.StructuredData).Hash
}

// SetHashes sets those of the three hashes that are not empty.
func (d *Document) SetHashes(content, metadata, structuredData string) {
	if content != "" {
		d.Content = new(OrZero(d.Content))
		d.Content.Hash = content
	}
	if metadata != "" {
		d.Metadata = new(OrZero(d.Metadata))
		d.Metadata.Hash = metadata
	}
	if structuredData != "" {
		d.StructuredData = new(OrZero(d.StructuredData))
		d.StructuredData.Hash = structuredData
	}
}

// ContainerID returns the wire id of the document's container, which may be given as a full name or as a bare id.
func (d *Document) ContainerID(source string) (string, error) {
	name := OrZero(d.Metadata).ContainerName
	owner, id, isFullName := SplitName(name)
	if !isFullName {
		return name, nil
	}
	if owner != source {
		return "", fmt.Errorf("metadata.containerName names the data source %.100q, not %q", owner, source)
	}
	return id, nil
}

// DropUpload takes the bytes of an upload out of a stored document, which leaves the content as the client sent it.
func (d *Document) DropUpload() {
	if content := OrZero(d.Content); content.ContentDataRef != nil {
		content.InlineContent = nil
		d.Content = &content
	}
}

// AsReturned turns a stored document into what get and list return: without the bytes of an upload, and with a
// language for HTML and text (rule M4).
func (d *Document) AsReturned() {
	content := OrZero(d.Content)
	isText := content.ContentFormat == FormatHTML || content.ContentFormat == FormatText
	if isText && content.isPresent() && OrZero(d.Metadata).ContentLanguage == "" {
		d.Metadata = new(OrZero(d.Metadata))
		d.Metadata.ContentLanguage = "en"
	}
	d.DropUpload()
}

func (c Content) isPresent() bool { return len(c.InlineContent) > 0 || c.ContentDataRef != nil }

// ReadDocument decodes a stored document. A caller of the engine may have stored any bytes; those that are not a
// document's JSON read as an empty document.
func ReadDocument(stored []byte) *Document {
	document, _, err := DecodeTolerant[Document](stored)
	if err != nil {
		return &Document{}
	}
	return &document
}

// Properties returns the top-level properties of the structured data.
func (d *Document) Properties() []Property { return d.object().Properties }

func (d *Document) object() Object { return OrZero(OrZero(d.StructuredData).Object) }

// Digest is a small fingerprint of a document. The journal keeps it in place of the document, so that the doctor can
// tell whether two index calls sent the same. Its values are stored, so the way they are computed must not change.
type Digest struct {
	Document uint64 // all of the document but its hashes; 0 if the call had no document
	URL      uint64 // sourceRepositoryUrl; 0 if there is none
	Content  uint64 // the bytes of the content; 0 if there are none
}

// Digest returns the document's fingerprint. Content counts by its bytes, whether it came inline or as an upload.
func (d *Document) Digest() Digest {
	content := OrZero(d.Content).InlineContent
	metadata := OrZero(d.Metadata)
	metadata.Hash = ""
	withoutHashes := Document{
		ItemType:       d.ItemType,
		ACL:            d.ACL,
		Metadata:       &metadata,
		StructuredData: &StructuredData{Object: OrZero(d.StructuredData).Object},
		Content:        &Content{ContentFormat: OrZero(d.Content).ContentFormat},
	}
	digest := Digest{URL: fingerprint([]byte(metadata.SourceRepositoryURL)), Content: fingerprint(content)}
	digest.Document = fingerprint(binary.BigEndian.AppendUint64(Marshal(&withoutHashes), digest.Content))
	return digest
}

// fingerprint is 0 for no bytes, and only then.
func fingerprint(data []byte) uint64 {
	if len(data) == 0 {
		return 0
	}
	return max(xxhash.Sum64(data), 1)
}
