package cloudsearch

// Enum is a string type with a fixed set of values. Decode takes a value by its name or by its number, and reads a
// value that means "not set", such as UNSPECIFIED, as the empty string.
type Enum interface {
	// Names lists the values. The position of each is its number.
	Names() []string
}

// StatusCode is an item's status in the queue.
type StatusCode string

// Names implements Enum.
func (StatusCode) Names() []string {
	return []string{"CODE_UNSPECIFIED", "ERROR", "MODIFIED", "NEW_ITEM", "ACCEPTED"}
}

// ItemType says whether an item can be found, and whether it can be a parent.
type ItemType string

// Names implements Enum.
func (ItemType) Names() []string {
	return []string{"UNSPECIFIED", "CONTENT_ITEM", "CONTAINER_ITEM", "VIRTUAL_CONTAINER_ITEM"}
}

// InheritanceType says how an item's own ACL combines with the one that it inherits.
type InheritanceType string

// The inheritance types.
const (
	ChildOverride  InheritanceType = "CHILD_OVERRIDE"
	ParentOverride InheritanceType = "PARENT_OVERRIDE"
	BothPermit     InheritanceType = "BOTH_PERMIT"
)

// Names implements Enum.
func (InheritanceType) Names() []string {
	return []string{"NOT_APPLICABLE", "CHILD_OVERRIDE", "PARENT_OVERRIDE", "BOTH_PERMIT"}
}

// ContentFormat says how to read an item's content.
type ContentFormat string

// The content formats.
const (
	FormatHTML ContentFormat = "HTML"
	FormatText ContentFormat = "TEXT"
	FormatRaw  ContentFormat = "RAW"
)

// Names implements Enum.
func (ContentFormat) Names() []string { return []string{"UNSPECIFIED", "HTML", "TEXT", "RAW"} }

// ProcessingErrorCode says why an item failed after its index call had succeeded.
type ProcessingErrorCode string

// The codes of the processing errors that the rules give.
const (
	MalformedRequest  ProcessingErrorCode = "MALFORMED_REQUEST"
	IndirectBrokenACL ProcessingErrorCode = "INDIRECT_BROKEN_ACL"
	ACLCycle          ProcessingErrorCode = "ACL_CYCLE"
)

// Names implements Enum.
func (ProcessingErrorCode) Names() []string {
	return []string{
		"PROCESSING_ERROR_CODE_UNSPECIFIED", "MALFORMED_REQUEST", "UNSUPPORTED_CONTENT_FORMAT",
		"INDIRECT_BROKEN_ACL", "ACL_CYCLE",
	}
}

// RepositoryErrorType is the kind of trouble that a connector had with its repository.
type RepositoryErrorType string

// Names implements Enum.
func (RepositoryErrorType) Names() []string {
	return []string{
		"UNKNOWN", "NETWORK_ERROR", "DNS_ERROR", "CONNECTION_ERROR", "AUTHENTICATION_ERROR", "AUTHORIZATION_ERROR",
		"SERVER_ERROR", "QUOTA_EXCEEDED", "SERVICE_UNAVAILABLE", "CLIENT_ERROR",
	}
}

// InteractionType is what a user did with an item.
type InteractionType string

// Names implements Enum.
func (InteractionType) Names() []string { return []string{"UNSPECIFIED", "VIEW", "EDIT"} }

// PushType is what a push says about its item.
type PushType string

// The push types.
const (
	PushModified        PushType = "MODIFIED"
	PushNotModified     PushType = "NOT_MODIFIED"
	PushRepositoryError PushType = "REPOSITORY_ERROR"
	PushRequeue         PushType = "REQUEUE"
)

// Names implements Enum.
func (PushType) Names() []string {
	return []string{"UNSPECIFIED", "MODIFIED", "NOT_MODIFIED", "REPOSITORY_ERROR", "REQUEUE"}
}

// Mode is the priority of an index or delete call.
type Mode string

// Asynchronous is the mode of a call whose work may go on after its answer.
const Asynchronous Mode = "ASYNCHRONOUS"

// Names implements Enum.
func (Mode) Names() []string { return []string{"UNSPECIFIED", "SYNCHRONOUS", "ASYNCHRONOUS"} }
