package engine

// Digest fingerprints a document, so that the journal can tell documents apart
// without holding them. The zero Digest stands for no document.
type Digest struct {
	Document   uint64 // all of it but version, label, payload and hashes
	URL        uint64 // its sourceRepositoryUrl; 0 for none
	Content    uint64
	HasContent bool
	// HasProperties says that it has structured data.
	HasProperties bool
	// OnlyPermits says that its ACL has a reader, denies nobody and inherits nothing, so somebody can read it.
	OnlyPermits bool
}

// ItemType says whether a document is content or a container.
type ItemType uint8

// The item types.
const (
	ItemUnspecified ItemType = iota
	ContentItem
	ContainerItem
	VirtualContainerItem
)

var itemTypeNames = [...]string{"UNSPECIFIED", "CONTENT_ITEM", "CONTAINER_ITEM", "VIRTUAL_CONTAINER_ITEM"}

func (t ItemType) String() string { return enumName("ItemType", itemTypeNames[:], t) }

// Valid reports whether t is one of the item types.
func (t ItemType) Valid() bool { return int(t) < len(itemTypeNames) }

// ProcessingError is a fault that was found in a document after its index call.
type ProcessingError struct {
	Code       string // such as MALFORMED_REQUEST; text, since an import keeps codes that we do not know
	Message    string
	Violations []FieldViolation
}

// FieldViolation names a field of a document and says what is wrong with it.
type FieldViolation struct{ Field, Description string }
