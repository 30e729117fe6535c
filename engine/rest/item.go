package rest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/indexq/indexq/engine"
)

// itemName shows a slash in an id as %2F, since an id is one segment of a path.
func itemName(source, id string) string {
	return "datasources/" + source + "/items/" + strings.ReplaceAll(id, "/", "%2F")
}

func splitName(name string) (source, id string, ok bool) {
	rest, ok := strings.CutPrefix(name, "datasources/")
	source, rest, _ = strings.Cut(rest, "/")
	id, hasItems := strings.CutPrefix(rest, "items/")
	return source, id, ok && hasItems
}

// containerID takes a full name or a bare id.
func (it *item) containerID(source string) (string, error) {
	name := orZero(it.Metadata).ContainerName
	owner, id, full := splitName(name)
	if !full {
		return name, nil
	}
	if owner != source {
		return "", fmt.Errorf("metadata.containerName names the data source %.100q, not %q", owner, source)
	}
	return id, nil
}

func orZero[T any](p *T) *T { return cmp.Or(p, new(T)) }

func (it *item) hashes() engine.Hashes {
	return engine.Hashes{Content: orZero(it.Content).Hash, Metadata: orZero(it.Metadata).Hash, Data: orZero(it.StructuredData).Hash}
}

// document is the part of an item that the engine keeps without reading it.
func (it *item) document() []byte {
	return marshal(item{ItemType: it.ItemType, ACL: it.ACL, Metadata: it.Metadata, StructuredData: it.StructuredData, Content: it.Content})
}

func marshal[T any](message T) []byte {
	encoded, err := json.Marshal(message)
	if err != nil {
		panic(err) // every message can be encoded
	}
	return encoded
}

// queued is an item as push and poll return it.
func queued(it engine.Item) item {
	var out item
	out.setQueueFields(it)
	return out
}

func (it *item) setQueueFields(from engine.Item) {
	it.Name, it.Queue = itemName(from.Source, from.ID), from.Queue
	it.Version, it.Payload = []byte(from.Version), []byte(from.Payload)
	if from.Exists() {
		it.Status = &itemStatus{Code: from.Status.String()}
		for _, e := range from.Errors {
			it.Status.RepositoryErrors = append(it.Status.RepositoryErrors, repositoryError{e.Type, int32(e.HTTPStatus), e.Message})
		}
		if from.ProcessingError != "" {
			it.Status.ProcessingErrors = []processingError{{ErrorMessage: from.ProcessingError}}
		}
	}
	if hash := from.Hashes.Content; hash != "" {
		it.Content = orZero(it.Content)
		it.Content.Hash = hash
	}
	if hash := from.Hashes.Metadata; hash != "" {
		it.Metadata = orZero(it.Metadata)
		it.Metadata.Hash = hash
	}
	if hash := from.Hashes.Data; hash != "" {
		it.StructuredData = orZero(it.StructuredData)
		it.StructuredData.Hash = hash
	}
}

// whole is an item as get returns it.
func whole(it engine.Item, document []byte) item {
	out, _ := decodeBody[item](document) // a caller of the engine may have stored anything
	out.setQueueFields(it)
	if it.Container != "" {
		out.Metadata = orZero(out.Metadata)
		out.Metadata.ContainerName = cmp.Or(out.Metadata.ContainerName, itemName(it.Source, it.Container))
	}
	return out
}

// abridge leaves the fields of a brief listing.
func (it *item) abridge() {
	it.Payload, it.ACL = nil, nil
	if m := it.Metadata; m != nil {
		it.Metadata = &itemMetadata{Hash: m.Hash, Title: m.Title, SourceRepositoryURL: m.SourceRepositoryURL, ObjectType: m.ObjectType,
			CreateTime: m.CreateTime, UpdateTime: m.UpdateTime, ContentLanguage: m.ContentLanguage, MimeType: m.MimeType}
	}
	hashes := it.hashes()
	if it.Content = nil; hashes.Content != "" {
		it.Content = &itemContent{Hash: hashes.Content}
	}
	if it.StructuredData = nil; hashes.Data != "" {
		it.StructuredData = &itemStructuredData{Hash: hashes.Data}
	}
	for i, e := range it.Status.RepositoryErrors {
		it.Status.RepositoryErrors[i] = repositoryError{Type: e.Type}
	}
	for i, e := range it.Status.ProcessingErrors {
		it.Status.ProcessingErrors[i] = processingError{Code: e.Code}
	}
}

func (e repositoryError) forEngine() engine.RepositoryError {
	return engine.RepositoryError{Type: e.Type, HTTPStatus: int(e.HTTPStatusCode), Message: e.ErrorMessage}
}
