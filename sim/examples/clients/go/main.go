// Connector makes one A/B traversal of a folder with Google's Go client.
//
//	connector [URL] [FOLDER]
//
// Under indexq exec and indexq test, what is left out comes from INDEXQ_URL and INDEXQ_REPO.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"google.golang.org/api/cloudsearch/v1"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
)

const (
	source      = "datasources/demo"
	inlineLimit = 100 << 10
)

var checkpoint = filepath.Join(os.Getenv("INDEXQ_STATE"), "next-queue.txt")

type connector struct {
	*cloudsearch.Service
	items  *cloudsearch.IndexingDatasourcesItemsService
	folder fs.FS
}

func main() {
	root, folder := os.Getenv("INDEXQ_URL"), os.Getenv("INDEXQ_REPO")
	switch args := os.Args[1:]; len(args) {
	case 1:
		folder = args[0]
	case 2:
		root, folder = args[0], args[1]
	}
	if root == "" || folder == "" || len(os.Args) > 3 {
		log.Fatal("usage: connector [URL] [FOLDER]")
	}
	service, err := cloudsearch.NewService(context.Background(),
		option.WithEndpoint(strings.TrimSuffix(root, "/")+"/"),
		option.WithoutAuthentication())
	if err != nil {
		log.Fatal(err)
	}
	c := connector{service, service.Indexing.Datasources.Items, os.DirFS(folder)}
	if err := c.traverse(); err != nil {
		log.Fatal(err)
	}
}

// traverse stops at the first lasting error: a sweep after half a traversal would delete live documents.
func (c connector) traverse() error {
	queue, old := "A", "B"
	saved, err := os.ReadFile(checkpoint)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if string(saved) == "B" {
		queue, old = old, queue
	}
	// Take back what a run that crashed had reserved.
	if err := c.finish(c.items.Unreserve(source, &cloudsearch.UnreserveItemsRequest{Queue: queue}).Do); err != nil {
		return err
	}
	if err := c.pushAll(queue); err != nil {
		return err
	}
	if err := c.indexAll(queue); err != nil {
		return err
	}
	// What still has the old label was not found again.
	sweep := c.items.DeleteQueueItems(source, &cloudsearch.DeleteQueueItemsRequest{Queue: old})
	if err := c.finish(sweep.Do); err != nil {
		return err
	}
	return os.WriteFile(checkpoint, []byte(old), 0o644)
}

func (c connector) pushAll(queue string) error {
	return fs.WalkDir(c.folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(c.folder, path)
		if err != nil {
			return err
		}
		request := &cloudsearch.PushItemRequest{Item: &cloudsearch.PushItem{Queue: queue, ContentHash: hash(content)}}
		_, err = retry(c.items.Push(source+"/items/"+url.PathEscape(path), request).Do)
		return err
	})
}

func (c connector) indexAll(queue string) error {
	request := &cloudsearch.PollItemsRequest{Queue: queue, StatusCodes: []string{"ERROR", "MODIFIED", "NEW_ITEM"}}
	for {
		polled, err := retry(c.items.Poll(source, request).Do)
		if err != nil || len(polled.Items) == 0 {
			return err
		}
		for _, item := range polled.Items {
			if err := c.index(item.Name, queue); err != nil {
				return fmt.Errorf("%s: %w", item.Name, err)
			}
		}
	}
}

func (c connector) index(name, queue string) error {
	path, err := url.PathUnescape(strings.TrimPrefix(name, source+"/items/"))
	if err != nil {
		return err
	}
	data, err := fs.ReadFile(c.folder, path)
	if errors.Is(err, fs.ErrNotExist) { // deleted since its push
		return c.finish(c.items.Delete(name).Version(version()).Mode("SYNCHRONOUS").Do)
	}
	if err != nil {
		return err
	}
	content := &cloudsearch.ItemContent{ContentFormat: "RAW", Hash: hash(data)} // TEXT would have to be UTF-8
	if len(data) <= inlineLimit {
		content.InlineContent = base64.StdEncoding.EncodeToString(data)
	} else {
		content.ContentDataRef, err = c.upload(name, data)
		if err != nil {
			return err
		}
	}
	everyone := &cloudsearch.Principal{GsuitePrincipal: &cloudsearch.GSuitePrincipal{GsuiteDomain: true}}
	item := &cloudsearch.Item{
		Name:     name,
		ItemType: "CONTENT_ITEM",
		Queue:    queue, // left out, it would become "default", where no sweep looks
		Version:  version(),
		Acl:      &cloudsearch.ItemAcl{Readers: []*cloudsearch.Principal{everyone}},
		Metadata: &cloudsearch.ItemMetadata{Title: path},
		Content:  content,
	}
	return c.finish(c.items.Index(name, &cloudsearch.IndexItemRequest{Item: item, Mode: "SYNCHRONOUS"}).Do)
}

func (c connector) upload(name string, data []byte) (*cloudsearch.UploadItemRef, error) {
	ref, err := retry(c.items.Upload(name, &cloudsearch.StartUploadItemRequest{}).Do)
	if err != nil {
		return nil, err
	}
	_, err = retry(func(...googleapi.CallOption) (*cloudsearch.Media, error) {
		// Chunk size 0 keeps the client from trying a resumable upload.
		call := c.Media.Upload(ref.Name, &cloudsearch.Media{ResourceName: ref.Name})
		return call.Media(bytes.NewReader(data), googleapi.ChunkSize(0)).Do()
	})
	// A successful upload has an empty answer, which the client fails to parse.
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) && syntax.Offset == 0 {
		err = nil
	}
	return ref, err
}

// finish makes a call and waits for its operation.
func (c connector) finish(do func(...googleapi.CallOption) (*cloudsearch.Operation, error)) error {
	operation, err := retry(do)
	for err == nil && !operation.Done {
		time.Sleep(time.Second)
		operation, err = retry(c.Operations.Get(operation.Name).Do)
	}
	if err == nil && operation.Error != nil {
		return errors.New(operation.Error.Message)
	}
	return err
}

// retry repeats a call after a 429 or a 5xx, which the client does not do by itself.
func retry[T any](do func(...googleapi.CallOption) (T, error)) (T, error) {
	for wait := 250 * time.Millisecond; ; wait *= 2 {
		result, err := do()
		if !isTemporary(err) || wait > 4*time.Second {
			return result, err
		}
		time.Sleep(wait)
	}
}

func isTemporary(err error) bool {
	var refusal *googleapi.Error
	return errors.As(err, &refusal) &&
		(refusal.Code == http.StatusTooManyRequests || refusal.Code >= http.StatusInternalServerError)
}

func hash(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// version rises as bytes, because the time keeps its number of digits.
func version() string {
	return base64.StdEncoding.EncodeToString(strconv.AppendInt(nil, time.Now().UnixMilli(), 10))
}
