package rest

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/queue"
)

// A batch is multipart/mixed. Each part is a request, and is answered by a part in the same order. Google promises
// no order in which they run.

// readBatch reads all parts before any runs, so that a broken batch changes nothing. With an error it returns the
// parts that came whole.
func readBatch(contentType string, body io.Reader) (parts []batchPart, err error) {
	reader, err := partsOf(contentType, body)
	if err != nil {
		return nil, err
	}
	for {
		part, err := reader.NextRawPart()
		if errors.Is(err, io.EOF) && len(parts) > 0 {
			return parts, nil
		}
		var content []byte
		if err == nil {
			content, err = io.ReadAll(part)
		}
		if err != nil {
			return parts, fmt.Errorf("the batch cannot be read: %w", partsError(err))
		}
		if len(parts) == maxBatchParts {
			return parts, fmt.Errorf("the batch has more than the limit of %d parts", maxBatchParts)
		}
		parts = append(parts, batchPart{part.Header.Get("Content-Id"), content})
	}
}

func (s *Server) serveBatch(r *http.Request) reply {
	body, err := unzipped(r.Header, r.Body)
	if err != nil {
		return s.refuse(r, refusalOf(err))
	}
	parts, err := readBatch(r.Header.Get("Content-Type"), limited(body, s.maxBatch))
	if err != nil {
		return s.refuseBatch(r, parts, refusalOf(err))
	}
	drain(r)

	inTurn := slices.All(parts)
	if len(parts) > 1 && s.options.ReverseBatch != nil && s.options.ReverseBatch() {
		inTurn = slices.Backward(parts)
	}
	answers, boundary := make([][]byte, len(parts)), rand.Text()
	size, dropped := 0, false
	for i, part := range inTurn {
		in, err := part.parse(r)
		if int64(size) > s.maxBatch {
			err = fmt.Errorf("the answers before it are over the limit of %d MiB", s.maxBatch>>20)
		}
		var answer reply
		if err != nil {
			answer = s.refusePart(r, in, queue.Refusef(queue.InvalidArgument, "part %d of the batch: %v", i+1, err))
		} else {
			x := s.parse(in)
			x.call.Wire.Dropped = dropped
			answer = s.carryOut(x)
		}
		if answer.killed || r.Context().Err() != nil {
			return reply{drop: true}
		}
		dropped = dropped || answer.drop
		answers[i] = answerPart(boundary, part.id, &answer)
		size += len(answers[i])
	}
	return reply{
		status:      http.StatusOK,
		body:        slices.Concat(append(answers, []byte("--"+boundary+"--\r\n"))...),
		contentType: "multipart/mixed; boundary=" + boundary,
		drop:        dropped,
	}
}

// refuseBatch also journals the calls that could be read, so that the doctor knows which writes were lost. A client
// that left while sending has been refused nothing.
func (s *Server) refuseBatch(r *http.Request, parts []batchPart, refusal *queue.Refusal) reply {
	for _, part := range parts {
		if in, _ := part.parse(r); in.url != nil && r.Context().Err() == nil {
			s.refusePart(r, in, refusal)
		}
	}
	return s.refuse(r, refusal)
}

// refusePart journals a part as the call that its request line names, if it has one.
func (s *Server) refusePart(batch *http.Request, in incoming, refusal *queue.Refusal) reply {
	if in.url == nil {
		return s.refuse(batch, refusal)
	}
	in.refusal = refusal
	return s.stageRefused(s.parse(in).call)
}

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

// batchPart is not read with http.ReadRequest, since Google's clients are looser than that allows.
type batchPart struct {
	id      string
	request []byte
}

// parse is lenient where Google's clients are loose: the request line may lack its protocol, and the part's end is the
// end of headers and body. If only the headers are wrong, it returns the request along with the error.
func (p batchPart) parse(batch *http.Request) (incoming, error) {
	line, rest, _ := bytes.Cut(bytes.TrimLeft(p.request, "\r\n"), []byte("\n"))
	if len(line) > maxHeader {
		return incoming{}, fmt.Errorf("its request line is over the limit of %d KiB", maxHeader>>10)
	}
	words := strings.Fields(string(line))
	if len(words) < 2 || len(words) > 3 {
		return incoming{}, errors.New("it does not begin with a request line")
	}
	target, err := url.Parse(words[1])
	if err != nil {
		return incoming{}, errors.New("its request line is malformed") // err would quote the URL, keys and all
	}
	body := bufio.NewReaderSize(bytes.NewReader(rest), len(rest))
	header, err := textproto.NewReader(body).ReadMIMEHeader()
	in := incoming{ctx: batch.Context(), method: words[0], url: target, header: http.Header(header), body: body}
	if err != nil && !errors.Is(err, io.EOF) {
		return in, errors.New("its headers are malformed")
	}
	if token := batch.Header.Get("Authorization"); token != "" && in.header.Get("Authorization") == "" {
		in.header.Set("Authorization", token)
	}
	return in, nil
}

// answerPart writes the answer to the part with that Content-ID.
func answerPart(boundary, id string, answer *reply) []byte {
	if inner, bracketed := strings.CutPrefix(id, "<"); bracketed {
		id = "Content-ID: <response-" + inner + "\r\n"
	} else if id != "" {
		id = "Content-ID: response-" + id + "\r\n"
	}
	const layout = "--%s\r\n%sContent-Type: application/http\r\n\r\n" +
		"HTTP/1.1 %d %s\r\nContent-Type: " + jsonType + "\r\nContent-Length: %d\r\n\r\n%s\r\n"
	// Java's and Python's clients split the status line into three words, so it needs a reason.
	reason := cmp.Or(http.StatusText(answer.status), "Error")
	return fmt.Appendf(nil, layout, boundary, id, answer.status, reason, len(answer.body), answer.body)
}
