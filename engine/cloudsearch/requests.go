package cloudsearch

import "encoding/json"

// DebugOptions is accepted in requests, and has no effect here.
type DebugOptions struct {
	EnableDebugging bool `json:"enableDebugging,omitempty"`
}

// Envelope is what all requests about items share. It is the whole body of items.upload.
type Envelope struct {
	ConnectorName string       `json:"connectorName,omitempty"`
	DebugOptions  DebugOptions `json:"debugOptions,omitzero"`
}

// PushItemRequest is the body of items.push.
type PushItemRequest struct {
	Envelope
	Item PushItem `json:"item"`
}

// PushItem is what a push says about an item.
type PushItem struct {
	Type               PushType         `json:"type,omitempty"`
	Queue              string           `json:"queue,omitempty"`
	Payload            []byte           `json:"payload,omitempty"`
	ContentHash        string           `json:"contentHash,omitempty"`
	MetadataHash       string           `json:"metadataHash,omitempty"`
	StructuredDataHash string           `json:"structuredDataHash,omitempty"`
	RepositoryError    *RepositoryError `json:"repositoryError,omitempty"`
}

// IndexItemRequest is the body of items.index.
type IndexItemRequest struct {
	Envelope
	Item             Item             `json:"item"`
	Mode             Mode             `json:"mode,omitempty"`
	IndexItemOptions IndexItemOptions `json:"indexItemOptions,omitzero"`
}

// IndexItemOptions are the options of items.index.
type IndexItemOptions struct {
	AllowUnknownGsuitePrincipals bool `json:"allowUnknownGsuitePrincipals,omitempty"`
}

// QueueRequest is the body of items.unreserve and of items.deleteQueueItems.
type QueueRequest struct {
	Envelope
	Queue string `json:"queue,omitempty"`
}

// PollItemsRequest is the body of items.poll.
type PollItemsRequest struct {
	QueueRequest
	Limit       int32        `json:"limit,omitempty"`
	StatusCodes []StatusCode `json:"statusCodes,omitempty"`
}

// DeleteQuery holds the query parameters of items.delete.
type DeleteQuery struct {
	Version []byte `json:"version"`
	Mode    Mode   `json:"mode"`
}

// ListQuery holds the query parameters of a listing.
type ListQuery struct {
	Brief     bool   `json:"brief"`
	PageSize  int32  `json:"pageSize"`
	PageToken string `json:"pageToken"`
}

// UpdateSchemaRequest is the body of updateSchema. The schema stays JSON, because getSchema returns it as it was sent.
type UpdateSchemaRequest struct {
	Schema       json.RawMessage `json:"schema"`
	ValidateOnly bool            `json:"validateOnly,omitempty"`
	DebugOptions DebugOptions    `json:"debugOptions,omitzero"`
}

// UnmappedQuery holds the query parameters of the routes about unmapped identities, beside those of a listing.
type UnmappedQuery struct {
	Status ResolutionStatus `json:"resolutionStatusCode"`
	User   string           `json:"userResourceName"`
	Group  string           `json:"groupResourceName"`
}

// StatsQuery holds the query parameters of a request for statistics.
type StatsQuery struct {
	FromYear  int32 `json:"fromDate.year"`
	FromMonth int32 `json:"fromDate.month"`
	FromDay   int32 `json:"fromDate.day"`
	ToYear    int32 `json:"toDate.year"`
	ToMonth   int32 `json:"toDate.month"`
	ToDay     int32 `json:"toDate.day"`
}
