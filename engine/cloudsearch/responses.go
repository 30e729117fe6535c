package cloudsearch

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

// NewOperation returns an operation that is still running, or one that is done and has its response (rule Q6).
func NewOperation(name string, done bool) Operation {
	operation := Operation{Name: name, Done: done}
	if done {
		operation.Response = &OperationResponse{Type: "type.googleapis.com/google.protobuf.Empty"}
	}
	return operation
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
