// Package cloudsearch holds the messages of Google's Cloud Search API as Go types, and the rules that a message alone
// decides: how an item is named, how its JSON is read, and whether a document or a schema is valid.
//
// It is pure: it has no store, no clock and no HTTP.
//
// Types and fields have the names of Google's discovery document. The struct tag `max` limits a field's characters,
// bytes or elements, and `each` limits the characters of each element. Decode enforces both. The fields of the queue
// (name, label, payload, version and hashes) are limited by package queue.
package cloudsearch

import "encoding/json"

// Item is an entry of the queue together with its document.
type Item struct {
	Name    string      `json:"name,omitempty"`
	Queue   string      `json:"queue,omitempty"`
	Status  *ItemStatus `json:"status,omitempty"`
	Version []byte      `json:"version,omitempty"`
	Payload []byte      `json:"payload,omitempty"`
	Document
}

// ItemStatus is an item's status, and the errors behind it.
type ItemStatus struct {
	Code             StatusCode        `json:"code,omitempty"`
	ProcessingErrors []ProcessingError `json:"processingErrors,omitempty"`
	RepositoryErrors []RepositoryError `json:"repositoryErrors,omitempty"`
}

// ProcessingError is a failure that came after the index call had succeeded.
type ProcessingError struct {
	Code       ProcessingErrorCode `json:"code,omitempty"`
	Message    string              `json:"errorMessage,omitempty"`
	Violations []FieldViolation    `json:"fieldViolations,omitempty"`
}

// FieldViolation names a field that caused a processing error.
type FieldViolation struct {
	Description string `json:"description,omitempty"`
	Field       string `json:"field,omitempty"`
}

// RepositoryError is what a connector reported when it could not read an item.
type RepositoryError struct {
	Type           RepositoryErrorType `json:"type,omitempty"`
	HTTPStatusCode int32               `json:"httpStatusCode,omitempty"`
	ErrorMessage   string              `json:"errorMessage,omitempty"`
}

// Abridge leaves only the fields of a brief listing.
func (it *Item) Abridge() {
	content, _, data := it.Hashes()
	it.Payload = nil
	it.ACL = nil
	it.Content = nil
	it.StructuredData = nil
	it.SetHashes(content, "", data)
	if m := it.Metadata; m != nil {
		it.Metadata = &Metadata{
			Title:               m.Title,
			SourceRepositoryURL: m.SourceRepositoryURL,
			ObjectType:          m.ObjectType,
			MimeType:            m.MimeType,
			ContentLanguage:     m.ContentLanguage,
			CreateTime:          m.CreateTime,
			UpdateTime:          m.UpdateTime,
			Hash:                m.Hash,
		}
	}
	if it.Status == nil {
		return
	}
	brief := &ItemStatus{Code: it.Status.Code}
	for _, e := range it.Status.RepositoryErrors {
		brief.RepositoryErrors = append(brief.RepositoryErrors, RepositoryError{Type: e.Type})
	}
	for _, e := range it.Status.ProcessingErrors {
		brief.ProcessingErrors = append(brief.ProcessingErrors, ProcessingError{Code: e.Code})
	}
	it.Status = brief
}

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

// ListItemsResponse answers items.list. Without the token, it also answers items.poll.
type ListItemsResponse struct {
	Items         []Item `json:"items,omitempty"`
	NextPageToken string `json:"nextPageToken,omitempty"`
}

// Operation answers a write whose work may go on after the call.
type Operation struct {
	Name     string             `json:"name"`
	Done     bool               `json:"done,omitempty"`
	Response *OperationResponse `json:"response,omitempty"`
}

// OperationResponse is the result of an operation that succeeded.
type OperationResponse struct {
	Type string `json:"@type"`
}

// IndexStatsResponse answers a request for the statistics of one data source, or of all.
type IndexStatsResponse struct {
	Stats                   []IndexStats `json:"stats,omitempty"`
	AverageIndexedItemCount Int64        `json:"averageIndexedItemCount,omitempty"`
}

// IndexStats counts the items of one day.
type IndexStats struct {
	Date              Date                `json:"date"`
	ItemCountByStatus []ItemCountByStatus `json:"itemCountByStatus,omitempty"`
}

// ItemCountByStatus counts the items that have one status.
type ItemCountByStatus struct {
	StatusCode        StatusCode `json:"statusCode"`
	Count             Int64      `json:"count"`
	IndexedItemsCount Int64      `json:"indexedItemsCount,omitempty"`
}
