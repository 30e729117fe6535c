package rest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine/queue"
)

// A batch is multipart/mixed. Each part is a request, and is answered by a part in the same order. Google promises
// no order in which they run.

// partHeadSize is about what appendPart adds to an answer.
const partHeadSize = 200

// readBatch reads all parts before any runs, so that a broken batch changes nothing. With an error it returns the
// parts that came whole.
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
			return parts, fmt.Errorf("the batch cannot be read: %w", partsError(err))
		}
		if len(parts) == maxBatchParts {
			return parts, fmt.Errorf("the batch has more than the limit of %d parts", maxBatchParts)
		}
		parts = append(parts, batchPart{part.Header.Get("Content-Id"), bytes.Clone(content.Bytes())})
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
	answers := make([]reply, len(parts))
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
		answers[i] = answer
		size += partHeadSize + len(part.id) + len(answer.body)
	}
	boundary := rand.Text()
	out := make([]byte, 0, size)
	for i, part := range parts {
		out = appendPart(out, boundary, part.id, &answers[i])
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

// batchPart is not read with http.ReadRequest, since Google's clients are looser than that allows. Nor do its headers
// and its answer go through textproto and fmt: with those, BenchmarkCycleCost takes about a tenth more
// processor time in batches of 100.
type batchPart struct {
	id      string
	request []byte
}

// parse is lenient where Google's clients are loose: the request line may lack its protocol, and the part's end is the
// end of headers and body. If only the headers are wrong, it returns the request along with the error.
func (p batchPart) parse(batch *http.Request) (incoming, error) {
	head, body := cutHead(bytes.TrimLeft(p.request, "\r\n"))
	line, lines, _ := strings.Cut(string(head), "\n")
	if len(line) > maxHeader {
		return incoming{}, fmt.Errorf("its request line is over the limit of %d KiB", maxHeader>>10)
	}
	words := strings.Fields(line)
	if len(words) < 2 || len(words) > 3 {
		return incoming{}, errors.New("it does not begin with a request line")
	}
	target, err := url.Parse(words[1])
	if err != nil {
		return incoming{}, errors.New("its request line is malformed") // err would quote the URL, keys and all
	}
	if strings.Contains(lines, "\n ") || strings.Contains(lines, "\n\t") {
		lines = fold.ReplaceAllString(lines, " ")
	}
	header := partHeader{lines: lines, batch: batch.Header}
	in := incoming{
		ctx:    batch.Context(),
		method: words[0],
		url:    target,
		header: header,
		body:   bytes.NewBuffer(body),
	}
	return in, header.check()
}

// fold is where a header goes on in the next line, as the long ones of Python's client do.
var fold = regexp.MustCompile(`\s*\n[ \t]+`)

// cutHead splits a request at its first empty line.
func cutHead(request []byte) (head, body []byte) {
	end := 0
	for line := range bytes.Lines(request) {
		if len(bytes.TrimRight(line, "\r\n")) == 0 {
			return request[:end], request[end+len(line):]
		}
		end += len(line)
	}
	return request, nil
}

// partHeader is the header lines of a part's request.
type partHeader struct {
	lines string
	batch http.Header
}

func (h partHeader) check() error {
	for line := range strings.Lines(h.lines) {
		if strings.IndexByte(line, ':') < 1 {
			return errors.New("its headers are malformed")
		}
	}
	return nil
}

// Get returns a header's first value. A part with no token of its own has that of the batch.
func (h partHeader) Get(name string) (value string) {
	for line := range strings.Lines(h.lines) {
		if key, rest, _ := strings.Cut(line, ":"); strings.EqualFold(key, name) {
			value = strings.TrimSpace(rest)
			break
		}
	}
	if name == "Authorization" {
		return cmp.Or(value, h.batch.Get(name))
	}
	return value
}

// appendPart adds the answer to the part with that Content-ID.
func appendPart(out []byte, boundary, id string, answer *reply) []byte {
	out = appendAll(out, "--", boundary, "\r\n")
	if inner, bracketed := strings.CutPrefix(id, "<"); bracketed {
		out = appendAll(out, "Content-ID: <response-", inner, "\r\n")
	} else if id != "" {
		out = appendAll(out, "Content-ID: response-", id, "\r\n")
	}
	out = append(out, "Content-Type: application/http\r\n\r\nHTTP/1.1 "...)
	out = strconv.AppendInt(out, int64(answer.status), 10)
	// Java's and Python's clients split the status line into three words, so it needs a reason.
	out = appendAll(out, " ", cmp.Or(http.StatusText(answer.status), "Error"), "\r\n")
	out = append(out, "Content-Type: "+jsonType+"\r\nContent-Length: "...)
	out = strconv.AppendInt(out, int64(len(answer.body)), 10)
	out = append(out, "\r\n\r\n"...)
	out = append(out, answer.body...)
	return append(out, "\r\n"...)
}

func appendAll(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = append(out, text...)
	}
	return out
}
