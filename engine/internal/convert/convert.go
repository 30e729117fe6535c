// Package convert turns the engine's items into Google's, and back.
package convert

import (
	"cmp"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// Queued returns an item as push and poll show it: without its document.
func Queued(it *queue.Item) cloudsearch.Item { return withDocument(it, cloudsearch.Document{}) }

// Whole returns an item with its stored document.
func Whole(it *queue.Item, document []byte) cloudsearch.Item {
	out := withDocument(it, *cloudsearch.ReadDocument(document))
	if it.Container != "" {
		out.Metadata = new(cloudsearch.OrZero(out.Metadata))
		out.Metadata.ContainerName = cmp.Or(out.Metadata.ContainerName, cloudsearch.ItemName(it.Source, it.Container))
	}
	return out
}

// Returned returns an item as get and list show it.
func Returned(it *queue.Item, document []byte) cloudsearch.Item {
	out := Whole(it, document)
	out.AsReturned()
	return out
}

func withDocument(it *queue.Item, document cloudsearch.Document) cloudsearch.Item {
	out := cloudsearch.Item{
		Name:     cloudsearch.ItemName(it.Source, it.ID),
		Queue:    it.Queue,
		Version:  []byte(it.Version),
		Payload:  []byte(it.Payload),
		Document: document,
	}
	out.SetHashes(it.Hashes.Content, it.Hashes.Metadata, it.Hashes.Data)
	if it.Exists() {
		out.Status = statusOf(it)
	}
	return out
}

func statusOf(it *queue.Item) *cloudsearch.ItemStatus {
	status := &cloudsearch.ItemStatus{Code: cloudsearch.StatusCode(it.Status.String())}
	for _, e := range it.Errors {
		status.RepositoryErrors = append(status.RepositoryErrors, cloudsearch.RepositoryError{
			Type:           cloudsearch.RepositoryErrorType(e.Type),
			HTTPStatusCode: int32(e.HTTPStatus),
			ErrorMessage:   e.Message,
		})
	}
	for _, e := range it.ProcessingErrors {
		out := cloudsearch.ProcessingError{Code: cloudsearch.ProcessingErrorCode(e.Code), ErrorMessage: e.Message}
		for _, v := range e.Violations {
			violation := cloudsearch.FieldViolation{Field: v.Field, Description: v.Description}
			out.FieldViolations = append(out.FieldViolations, violation)
		}
		status.ProcessingErrors = append(status.ProcessingErrors, out)
	}
	return status
}

// Hashes returns the hashes of a document.
func Hashes(document *cloudsearch.Document) queue.Hashes {
	content, metadata, data := document.Hashes()
	return queue.Hashes{Content: content, Metadata: metadata, Data: data}
}

// RepositoryError returns the engine's form of a repository error.
func RepositoryError(e cloudsearch.RepositoryError) queue.RepositoryError {
	return queue.RepositoryError{Type: string(e.Type), HTTPStatus: int(e.HTTPStatusCode), Message: e.ErrorMessage}
}

// ProcessingError returns the engine's form of a processing error.
func ProcessingError(e cloudsearch.ProcessingError) queue.ProcessingError {
	out := queue.ProcessingError{Code: string(e.Code), Message: e.ErrorMessage}
	for _, v := range e.FieldViolations {
		out.Violations = append(out.Violations, queue.FieldViolation{Field: v.Field, Description: v.Description})
	}
	return out
}
