package rest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// The parts of a batch are not read and written with net/http. Google's clients are looser than it allows, and its
// map of headers for each part would cost more than the part's JSON.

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

// check allows folded lines, which Python's client makes of long values.
func (h partHeader) check() error {
	for line := range strings.Lines(h.lines) {
		if !isFolded(line) && strings.IndexByte(line, ':') < 1 {
			return errors.New("its headers are malformed")
		}
	}
	return nil
}

func isFolded(line string) bool { return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") }

// Get returns a header's first value. A part with no token of its own has that of the batch.
func (h partHeader) Get(name string) string {
	var value string
	found := false
	for line := range strings.Lines(h.lines) {
		switch {
		case found && !isFolded(line):
			return value
		case found:
			value = strings.TrimSpace(value + " " + strings.TrimSpace(line))
		case len(line) > len(name) && line[len(name)] == ':' && strings.EqualFold(line[:len(name)], name):
			value = strings.TrimSpace(line[len(name)+1:])
			found = true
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
