package rest

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
)

func partsOf(contentType string, body io.Reader) (*multipart.Reader, error) {
	kind, parameters, err := mime.ParseMediaType(contentType)
	if err != nil || !strings.HasPrefix(kind, "multipart/") || parameters["boundary"] == "" {
		return nil, fmt.Errorf("the Content-Type is %.100q, not multipart with a boundary", contentType)
	}
	// mime/multipart takes an EOF among a part's headers for the closing boundary,
	// so it gets none. It then needs the last line to be ended.
	return multipart.NewReader(io.MultiReader(body, strings.NewReader("\r\n"), cutShort{}), parameters["boundary"]), nil
}

type cutShort struct{}

func (cutShort) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// partsError does not repeat mime/multipart's errors, which quote the body, keys and all.
func partsError(err error) error {
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return bodyError(err)
	case errors.Is(err, io.EOF):
		return errors.New("a part is missing")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("it ends before its closing boundary")
	}
	return errors.New("a boundary or a part's header is malformed")
}
