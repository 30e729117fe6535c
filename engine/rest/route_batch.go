package rest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"

	"github.com/indexq/indexq/engine"
)

// A batch is multipart/mixed. Each part is a request, and is answered by a part in the same order.
var (
	batchRoute        = &route{pattern: "POST /batch", serve: serveBatch}
	serviceBatchRoute = &route{pattern: "POST /batch/cloudsearch/v1", serve: serveBatch}
)

type batchPart struct {
	id      string
	request []byte
}

// readBatch reads all parts before any runs, so that a broken batch changes nothing.
func readBatch(contentType string, body io.Reader) (parts []batchPart, err error) {
	reader, err := partsOf(contentType, body)
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	for {
		part, err := reader.NextRawPart()
		if errors.Is(err, io.EOF) && len(parts) > 0 {
			return parts, nil
		}
		content.Reset()
		if err == nil {
			_, err = content.ReadFrom(part)
		}
		if err != nil {
			return nil, fmt.Errorf("the batch cannot be read: %w", partsError(err))
		}
		if len(parts) == maxBatchParts {
			return nil, fmt.Errorf("the batch has more than the limit of %d parts", maxBatchParts)
		}
		parts = append(parts, batchPart{part.Header.Get("Content-Id"), bytes.Clone(content.Bytes())})
	}
}

// parse is lenient where Google's clients are loose: the request line may lack
// its protocol, and the part's end is the end of headers and body.
//
// The request's body is read through buffer, which serves one part at a time.
func (p batchPart) parse(buffer *bufio.Reader) (*http.Request, error) {
	line, rest, _ := bytes.Cut(bytes.TrimLeft(p.request, "\r\n"), []byte("\n"))
	if len(line) > maxHeader {
		return nil, fmt.Errorf("its request line is over the limit of %d KiB", maxHeader>>10)
	}
	words := strings.Fields(string(line))
	if len(words) < 2 || len(words) > 3 {
		return nil, errors.New("it does not begin with a request line")
	}
	buffer.Reset(bytes.NewReader(rest))
	header, err := textproto.NewReader(buffer).ReadMIMEHeader()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New("its headers are malformed")
	}
	target, err := url.Parse(words[1])
	if err != nil {
		return nil, errors.New("its request line is malformed") // err would quote the URL, keys and all
	}
	return &http.Request{Method: words[0], URL: target, Header: http.Header(header), Body: io.NopCloser(buffer)}, nil
}

func serveBatch(s *Server, r *http.Request) reply {
	body, err := unzipped(r)
	if err != nil {
		return s.refuse(r, refusalOf(err))
	}
	parts, err := readBatch(r.Header.Get("Content-Type"), limited(body, s.maxBatch))
	if err != nil {
		return s.refuse(r, refusalOf(err))
	}
	drain(r)

	const usualAnswer = 500
	out := bytes.NewBuffer(make([]byte, 0, usualAnswer*len(parts)))
	writer := multipart.NewWriter(out)
	buffer := bufio.NewReader(nil)
	dropped := false
	for i, part := range parts {
		request, err := part.parse(buffer)
		if int64(out.Len()) > s.maxBatch {
			err = fmt.Errorf("the answers before it are over the limit of %d MiB", s.maxBatch>>20)
		}
		var answer reply
		if err != nil {
			answer = s.refuse(r, engine.Refusef(engine.InvalidArgument, "part %d of the batch: %v", i+1, err))
		} else {
			x := s.parse(withinBatch(request, r))
			x.call.Wire.Dropped = dropped
			answer = s.carryOut(r.Context(), x)
		}
		if answer.killed || r.Context().Err() != nil {
			return reply{drop: true}
		}
		dropped = dropped || answer.drop
		writePart(writer, part.id, answer)
	}
	_ = writer.Close() // a bytes.Buffer cannot fail
	return reply{
		status:      http.StatusOK,
		body:        out.Bytes(),
		contentType: "multipart/mixed; boundary=" + writer.Boundary(),
		drop:        dropped,
	}
}

// withinBatch gives a part the context of its batch and, unless it has its own, the batch's token.
func withinBatch(part, batch *http.Request) *http.Request {
	const tokenHeader = "Authorization"
	if token := batch.Header[tokenHeader]; token != nil && part.Header[tokenHeader] == nil {
		part.Header[tokenHeader] = token
	}
	return part.WithContext(batch.Context())
}

func writePart(writer *multipart.Writer, id string, answer reply) {
	header := textproto.MIMEHeader{"Content-Type": {"application/http"}}
	if inner, bracketed := strings.CutPrefix(id, "<"); bracketed {
		header["Content-ID"] = []string{"<response-" + inner}
	} else if id != "" {
		header["Content-ID"] = []string{"response-" + id}
	}
	w, _ := writer.CreatePart(header) // a bytes.Buffer cannot fail
	fmt.Fprintf(w, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n%s",
		answer.status, http.StatusText(answer.status), jsonType, len(answer.body), answer.body)
}
