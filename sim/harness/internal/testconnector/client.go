package main

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

type object = map[string]any

type item struct {
	Name    string
	Version []byte
	Status  struct{ Code string }
	Content struct{ Hash string }
}

func (it item) id() string {
	id, _ := url.PathUnescape(path.Base(it.Name))
	return id
}

type answer struct {
	Items         []item
	Name          string
	Done          bool
	Error         *struct{ Message string }
	NextPageToken string
	Queue         string
}

// statusError is a refusal's HTTP status.
type statusError int

func (e statusError) Error() string { return fmt.Sprint("the API answered ", int(e)) }

func itemsPath() string {
	if has(ownSource) {
		return "indexing/datasources/0123abcd/items"
	}
	return "indexing/datasources/" + os.Getenv("INDEXQ_SOURCE") + "/items"
}

func itemPath(id string) string { return itemsPath() + "/" + url.PathEscape(url.PathEscape(id)) }

func newRequest(method, path string, body object) *http.Request {
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body)
	}
	request, _ := http.NewRequest(method, os.Getenv("INDEXQ_URL")+"/v1/"+path, bytes.NewReader(encoded))
	return request
}

func send(method, path string, body object) (result answer, err error) {
	return exchange(newRequest(method, path, body))
}

func exchange(request *http.Request) (result answer, err error) {
	response, err := http.DefaultClient.Do(request)
	if err != nil && has(waitForEver) {
		time.Sleep(time.Hour)
	}
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return result, statusError(response.StatusCode)
	}
	if err := json.NewDecoder(response.Body).Decode(&result); err != nil && !errors.Is(err, io.EOF) {
		return result, err
	}
	if result.Error != nil && !has(ignoreOperation) {
		return result, errors.New(result.Error.Message)
	}
	return result, nil
}

// finish makes a call, and waits for its operation if it has one.
func finish(method, path string, body object) (answer, error) {
	operation, err := send(method, path, body)
	waits := !has(ignoreOperation) && (!has(noWaitForSweep) || !strings.HasSuffix(path, "QueueItems"))
	for err == nil && waits && strings.HasPrefix(operation.Name, "operations/") && !operation.Done {
		time.Sleep(20 * time.Millisecond)
		operation, err = send(http.MethodGet, operation.Name, nil)
	}
	return operation, err
}

// retry repeats a call after a 429, a 5xx or a lost answer.
func retry(do func() (answer, error)) (answer, error) {
	wait := time.Millisecond
	if has(slowRetry) || has(retryAlways) {
		wait = 30 * time.Millisecond
	}
	for try := 1; ; try++ {
		result, err := do()
		status, refused := errors.AsType[statusError](err)
		lasting := refused && status != http.StatusTooManyRequests && status < http.StatusInternalServerError
		if err == nil || lasting || has(noRetry) || try == 4 && !has(retryAlways) {
			return result, err
		}
		time.Sleep(min(wait<<min(try, 6), 200*time.Millisecond))
	}
}

func call(method, path string, body object) (answer, error) {
	return retry(func() (answer, error) { return finish(method, path, body) })
}

// write is call for a push or an index, with the bugs that lose one. Each try makes the body anew, for its version.
func write(path string, body func() object) error {
	_, err := retry(func() (answer, error) {
		result, err := finish(http.MethodPost, path, body())
		status, _ := errors.AsType[statusError](err)
		if has(drop429) && status == http.StatusTooManyRequests ||
			has(drop5xx) && status >= http.StatusInternalServerError {
			return result, nil
		}
		return result, err
	})
	if err != nil && has(skipAfterRetry) {
		log.Print("giving up on an item: ", err)
		return nil
	}
	return err
}

// version is the time or, as a stand-in for a time in whole seconds, the size of the file SECONDS_FILE.
func version() []byte {
	if has(countRuns) {
		return fmt.Append(nil, runNumber(), "-", time.Now().UnixNano())
	}
	if seconds, err := os.Stat(os.Getenv("SECONDS_FILE")); err == nil {
		return fmt.Appendf(nil, "%09d", seconds.Size())
	}
	return fmt.Append(nil, time.Now().UnixNano())
}

func push(id string, fields object) error {
	return write(itemPath(id)+":push", func() object { return object{"item": fields} })
}

func index(d document, label string) error {
	const inlineLimit = 100 << 10
	content := d.content()
	if text, _ := content["inlineContent"].([]byte); len(text) > inlineLimit {
		if has(neverUpload) {
			return push(d.ID, object{"type": "NOT_MODIFIED", "queue": label})
		}
		ref, err := upload(d.ID, text)
		if err != nil {
			return err
		}
		delete(content, "inlineContent")
		content["contentDataRef"] = object{"name": ref}
	}
	body := func() object { return object{"mode": "SYNCHRONOUS", "item": d.item(label, content)} }
	return write(itemPath(d.ID)+":index", body)
}

func upload(id string, content []byte) (ref string, err error) {
	started, err := call(http.MethodPost, itemPath(id)+":upload", object{})
	if err != nil {
		return "", err
	}
	_, err = retry(func() (answer, error) {
		address := os.Getenv("INDEXQ_URL") + "/upload/v1/media/" + started.Name + "?uploadType=media"
		request, _ := http.NewRequest(http.MethodPost, address, bytes.NewReader(content))
		return exchange(request)
	})
	return started.Name, err
}

func remove(id string) error {
	deleted := version()
	if has(ownVersion) {
		indexed, err := listIndex()
		i := slices.IndexFunc(indexed, func(it item) bool { return it.id() == id })
		if i < 0 {
			return err
		}
		deleted = indexed[i].Version
	}
	query := "?mode=SYNCHRONOUS&version=" + base64.RawURLEncoding.EncodeToString(deleted)
	_, err := call(http.MethodDelete, itemPath(id)+query, nil)
	if errors.Is(err, statusError(http.StatusNotFound)) && !has(crashOnNotFound) || has(dropDeleteError) {
		return nil
	}
	return err
}

func poll(label string, statuses ...string) ([]item, error) {
	request := object{"queue": label, "statusCodes": statuses}
	polled, err := call(http.MethodPost, itemsPath()+":poll", request)
	return polled.Items, err
}

// drain hands what polls return to do, until one returns nothing.
func drain(label string, statuses []string, do func(item) error) error {
	for {
		items, err := poll(label, statuses...)
		if err != nil || len(items) == 0 {
			return err
		}
		if err := each(items, do); err != nil || has(pollOnce) {
			return err
		}
	}
}

func listIndex() (items []item, err error) {
	for token := ""; ; {
		page, err := call(http.MethodGet, itemsPath()+"?brief=true&pageSize=1000&pageToken="+url.QueryEscape(token), nil)
		items, token = append(items, page.Items...), page.NextPageToken
		if err != nil || token == "" {
			return items, err
		}
	}
}

func sweep(label string) error {
	if has(noDeletions) {
		return nil
	}
	_, err := call(http.MethodPost, itemsPath()+":deleteQueueItems", object{"queue": label})
	return err
}

// pushAll pushes the documents' hashes. Of a batch, it repeats alone each part that did not succeed.
func pushAll(documents []document, label string) error {
	fields := func(d document) object { return object{"queue": label, "contentHash": d.hash()} }
	if has(batches) {
		var requests []*http.Request
		for _, d := range documents {
			body := object{"item": fields(d)}
			requests = append(requests, newRequest(http.MethodPost, itemPath(d.ID)+":push", body))
		}
		succeeded := sendBatch(requests)
		var left []document
		for i, d := range documents {
			if !succeeded[i] {
				left = append(left, d)
			}
		}
		documents = left
	}
	return each(documents, func(d document) error { return push(d.ID, fields(d)) })
}

func sendBatch(requests []*http.Request) (succeeded map[int]bool) {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for _, request := range requests {
		part, _ := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {"application/http"}})
		_ = request.Write(part)
	}
	_ = parts.Close()
	response, err := http.Post(os.Getenv("INDEXQ_URL")+"/batch", "multipart/mixed; boundary="+parts.Boundary(), &body)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	_, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	answers := multipart.NewReader(response.Body, parameters["boundary"])
	succeeded = map[int]bool{}
	for i := range requests {
		part, err := answers.NextPart()
		if err != nil {
			break
		}
		answered, err := http.ReadResponse(bufio.NewReader(part), nil)
		succeeded[i] = err == nil && answered.StatusCode == http.StatusOK
	}
	_, _ = io.Copy(io.Discard, response.Body)
	return succeeded
}

// runNumber counts from 0.
var runNumber = sync.OnceValue(func() int {
	path := filepath.Join(os.Getenv("INDEXQ_STATE"), "runs")
	marks, _ := os.ReadFile(path)
	_ = os.WriteFile(path, append(marks, '.'), 0o600)
	return len(marks)
})
