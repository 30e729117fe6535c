package queue

import (
	"cmp"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// This file turns items into Google's messages, and their parts back.

// Queued returns an item as push and poll show it: without its document.
func (it *Item) Queued() cloudsearch.Item { return it.message(cloudsearch.Document{}) }

// Whole returns an item with its stored document.
func (it *Item) Whole(document []byte) cloudsearch.Item {
	out := it.message(*cloudsearch.ReadDocument(document))
	if it.Container != "" {
		out.Metadata = new(cloudsearch.OrZero(out.Metadata))
		out.Metadata.ContainerName = cmp.Or(out.Metadata.ContainerName, cloudsearch.ItemName(it.Source, it.Container))
	}
	return out
}

// Returned returns an item as get and list show it.
func (it *Item) Returned(document []byte) cloudsearch.Item {
	out := it.Whole(document)
	out.AsReturned()
	return out
}

func (it *Item) message(document cloudsearch.Document) cloudsearch.Item {
	out := cloudsearch.Item{
		Name:     cloudsearch.ItemName(it.Source, it.ID),
		Queue:    it.Queue,
		Version:  []byte(it.Version),
		Payload:  []byte(it.Payload),
		Document: document,
	}
	out.SetHashes(it.Hashes.Content, it.Hashes.Metadata, it.Hashes.Data)
	if !it.Exists() {
		return out
	}
	out.Status = &cloudsearch.ItemStatus{
		Code:             cloudsearch.StatusCode(it.Status.String()),
		ProcessingErrors: it.ProcessingErrors,
	}
	for _, e := range it.Errors {
		out.Status.RepositoryErrors = append(out.Status.RepositoryErrors, cloudsearch.RepositoryError{
			Type:           cloudsearch.RepositoryErrorType(e.Type),
			HTTPStatusCode: int32(e.HTTPStatus),
			ErrorMessage:   e.Message,
		})
	}
	return out
}

// HashesOf returns the hashes of a document.
func HashesOf(document *cloudsearch.Document) (h Hashes) {
	h.Content, h.Metadata, h.Data = document.Hashes()
	return h
}

// RepositoryErrorOf returns the stored form of a repository error.
func RepositoryErrorOf(e cloudsearch.RepositoryError) RepositoryError {
	return RepositoryError{Type: string(e.Type), HTTPStatus: int(e.HTTPStatusCode), Message: e.ErrorMessage}
}
