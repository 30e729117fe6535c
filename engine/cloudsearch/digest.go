package cloudsearch

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// Digest is a small fingerprint of a document. The journal keeps it in place of the document, so that the doctor can
// tell whether two index calls sent the same. Its values are stored, so the way they are computed must not change.
type Digest struct {
	Document uint64 // all of the document but its hashes; 0 if the call had no document
	URL      uint64 // sourceRepositoryUrl; 0 if there is none
	Content  uint64 // the bytes of the content; 0 if there are none
}

// HasContent reports whether the document had at least one byte of content.
func (d Digest) HasContent() bool { return d.Content != 0 }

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
