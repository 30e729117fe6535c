package doctor_test

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// request is a call of the model connector, before it is put into HTTP.
type request struct {
	op                queue.Op
	connector, id     string
	label, version    string
	hash, payload     string
	text, url, folder string
	pushType          cloudsearch.PushType
	statuses          []cloudsearch.StatusCode
	withoutACL        bool
}

// answer has the status 0 if it was lost.
type answer struct {
	status int
	body   []byte
}

func (a answer) mayPass() bool {
	return a.status == 0 || a.status == http.StatusTooManyRequests || a.status >= http.StatusInternalServerError
}

// client makes the HTTP requests for one data source.
type client struct {
	http         *http.Client
	root, source string
}

const pollLimit = 7

func (c client) encode(r request) (method, path string, body []byte) {
	items := "/v1/indexing/datasources/" + c.source + "/items"
	item := items + "/" + url.PathEscape(r.id)
	envelope := cloudsearch.Envelope{ConnectorName: r.connector}
	queueName := cloudsearch.QueueRequest{Envelope: envelope, Queue: r.label}
	switch r.op {
	case queue.OpPush:
		pushed := cloudsearch.PushItem{Type: r.pushType, Queue: r.label, Payload: []byte(r.payload), ContentHash: r.hash}
		body = cloudsearch.Marshal(cloudsearch.PushItemRequest{Envelope: envelope, Item: pushed})
		return http.MethodPost, item + ":push", body
	case queue.OpIndex:
		body = cloudsearch.Marshal(cloudsearch.IndexItemRequest{Envelope: envelope, Item: c.item(r), Mode: "SYNCHRONOUS"})
		return http.MethodPost, item + ":index", body
	case queue.OpDelete:
		version := base64.URLEncoding.EncodeToString([]byte(r.version))
		return http.MethodDelete, item + "?mode=SYNCHRONOUS&version=" + url.QueryEscape(version), nil
	case queue.OpPoll:
		poll := cloudsearch.PollItemsRequest{QueueRequest: queueName, Limit: pollLimit, StatusCodes: r.statuses}
		return http.MethodPost, items + ":poll", cloudsearch.Marshal(poll)
	case queue.OpSweep:
		return http.MethodPost, items + ":deleteQueueItems", cloudsearch.Marshal(queueName)
	case queue.OpUnreserve:
		return http.MethodPost, items + ":unreserve", cloudsearch.Marshal(queueName)
	}
	return http.MethodGet, "/v1/" + r.id, nil // an operation
}

func (c client) item(r request) cloudsearch.Item {
	it := cloudsearch.Item{Queue: r.label, Version: []byte(r.version), Payload: []byte(r.payload)}
	it.Metadata = &cloudsearch.Metadata{Title: "A document", SourceRepositoryURL: r.url}
	it.Content = &cloudsearch.Content{InlineContent: []byte(r.text), ContentFormat: cloudsearch.FormatText, Hash: r.hash}
	if !r.withoutACL {
		it.ACL = &cloudsearch.ACL{Readers: []cloudsearch.Principal{cloudsearch.Everyone()}}
	}
	if r.folder != "" {
		it.Metadata.ContainerName = cloudsearch.ItemName(c.source, r.folder)
	}
	return it
}

func (c client) roundTrip(method, path, contentType string, body []byte) (answer, http.Header) {
	request, err := http.NewRequest(method, c.root+path, bytes.NewReader(body))
	if err != nil {
		panic(err)
	}
	request.Header.Set("Content-Type", contentType)
	response, err := c.http.Do(request)
	if err != nil {
		return answer{}, nil
	}
	return readAnswer(response), response.Header
}

func readAnswer(response *http.Response) answer {
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{}
	}
	return answer{response.StatusCode, body}
}

func (c client) send(r request) answer {
	method, path, body := c.encode(r)
	got, _ := c.roundTrip(method, path, "application/json", body)
	return got
}

func (c client) sendBatch(requests []request) []answer {
	var body strings.Builder
	for _, r := range requests {
		method, path, part := c.encode(r)
		fmt.Fprintf(&body, "--part\r\nContent-Type: application/http\r\n\r\n%s %s HTTP/1.1\r\n\r\n%s\r\n", method, path, part)
	}
	body.WriteString("--part--\r\n")
	whole, header := c.roundTrip(http.MethodPost, "/batch", "multipart/mixed; boundary=part", []byte(body.String()))
	answers := make([]answer, len(requests))
	_, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	parts := multipart.NewReader(bytes.NewReader(whole.body), parameters["boundary"])
	for i := range answers {
		part, err := parts.NextPart()
		if err != nil {
			break // the remaining answers were lost
		}
		if response, err := http.ReadResponse(bufio.NewReader(part), nil); err == nil {
			answers[i] = readAnswer(response)
		}
	}
	return answers
}
