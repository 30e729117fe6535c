package rest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/indexq/indexq/engine"
)

// A batch is multipart/mixed. Each part is a request, and is answered by a part in the same order.
var (
	batchRoute        = &route{pattern: "POST /batch", serve: serveBatch}
	serviceBatchRoute = &route{pattern: "POST /batch/cloudsearch/v1", serve: serveBatch}
)

// usualPartSize is a guess that spares most batches a second buffer.
const usualPartSize = 512

// readBatch reads all parts before any runs, so that a broken batch changes nothing. With an error it returns the
// parts that came whole.
func readBatch(contentType string, body io.Reader) (parts []batchPart, err error) {
	reader, err := partsOf(contentType, body)
	if err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, 2*usualPartSize))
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
			return parts, fmt.Errorf("the batch cannot be read: %w", partsError(err))
		}
		if len(parts) == maxBatchParts {
			return parts, fmt.Errorf("the batch has more than the limit of %d parts", maxBatchParts)
		}
		parts = append(parts, batchPart{part.Header.Get("Content-Id"), bytes.Clone(content.Bytes())})
	}
}

func serveBatch(s *Server, r *http.Request) reply {
	body, err := unzipped(r.Header, r.Body)
	if err != nil {
		return s.refuse(r, refusalOf(err))
	}
	parts, err := readBatch(r.Header.Get("Content-Type"), limited(body, s.maxBatch))
	if err != nil {
		return s.refuseBatch(r, parts, refusalOf(err))
	}
	drain(r)

	boundary := rand.Text()
	out := make([]byte, 0, usualPartSize*len(parts))
	dropped := false
	for i, part := range parts {
		in, err := part.parse(r)
		if int64(len(out)) > s.maxBatch {
			err = fmt.Errorf("the answers before it are over the limit of %d MiB", s.maxBatch>>20)
		}
		var answer reply
		if err != nil {
			answer = s.refusePart(r, in, engine.Refusef(engine.InvalidArgument, "part %d of the batch: %v", i+1, err))
		} else {
			x := s.parse(in)
			x.call.Wire.Dropped = dropped
			answer = s.carryOut(x)
		}
		if answer.killed || r.Context().Err() != nil {
			return reply{drop: true}
		}
		dropped = dropped || answer.drop
		out = appendPart(out, boundary, part.id, &answer)
	}
	return reply{
		status:      http.StatusOK,
		body:        appendAll(out, "--", boundary, "--\r\n"),
		contentType: "multipart/mixed; boundary=" + boundary,
		drop:        dropped,
	}
}

// refuseBatch also journals the calls that could be read, so that the doctor knows which writes were lost. A client
// that left while sending has been refused nothing.
func (s *Server) refuseBatch(r *http.Request, parts []batchPart, refusal *engine.Refusal) reply {
	for _, part := range parts {
		if in, _ := part.parse(r); in.url != nil && r.Context().Err() == nil {
			s.refusePart(r, in, refusal)
		}
	}
	return s.refuse(r, refusal)
}

// refusePart journals a part as the call that its request line names, if it has one.
func (s *Server) refusePart(batch *http.Request, in incoming, refusal *engine.Refusal) reply {
	if in.url == nil {
		return s.refuse(batch, refusal)
	}
	in.refusal = refusal
	return s.stageRefused(s.parse(in).call)
}
