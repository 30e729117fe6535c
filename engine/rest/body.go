package rest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Our limits, which count bytes after gunzip.
const (
	maxBody       = 4 << 20
	maxHeader     = 64 << 10
	maxBatch      = 64 << 20 // also of its answer
	maxBatchParts = 2000
	maxUpload     = 256 << 20
	maxUploadRefs = 10_000
	maxJournalled = 2000 // of a request's URL, body or answer
)

func limited(body io.Reader, limit int64) io.Reader {
	return http.MaxBytesReader(nil, io.NopCloser(body), limit)
}

func readAll(body io.Reader, limit int64) ([]byte, error) {
	if part, inMemory := body.(*bytes.Buffer); inMemory && int64(part.Len()) <= limit {
		return part.Next(part.Len()), nil
	}
	content, err := io.ReadAll(limited(body, limit))
	return content, bodyError(err)
}

func bodyError(err error) error {
	if err == nil {
		return nil
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fmt.Errorf("the body is over the limit of %d MiB", tooLarge.Limit>>20)
	}
	return fmt.Errorf("the body cannot be read: %w", err)
}

// drain reads what is left of a body: only then does net/http notice a client leaving.
func drain(r *http.Request) { _, _ = io.Copy(io.Discard, limited(r.Body, maxBody)) }

func unzipped(h header, sent io.Reader) (io.Reader, error) {
	if !strings.EqualFold(h.Get("Content-Encoding"), "gzip") {
		return sent, nil
	}
	body, err := gzip.NewReader(sent)
	if errors.Is(err, io.EOF) {
		return http.NoBody, nil
	}
	return body, bodyError(err)
}
