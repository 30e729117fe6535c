// Foldersync is a small connector with a real bug, for the worked case in docs/testing.md. A run pushes the hash of
// every file in INDEXQ_REPO under one label, indexes what has changed, and sweeps the other label.
package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"time"
)

var (
	fixed = flag.Bool("fixed", false, "run without the bug")

	folder     = os.DirFS(os.Getenv("INDEXQ_REPO"))
	checkpoint = filepath.Join(os.Getenv("INDEXQ_STATE"), "next-label")
	server     = os.Getenv("INDEXQ_URL")
	items      = "indexing/datasources/" + os.Getenv("INDEXQ_SOURCE") + "/items"
)

type object = map[string]any

// answer holds what this connector reads from the answer to a poll, to a write or to the start of an upload.
type answer struct {
	Items []struct{ Name string }
	Name  string
	Done  bool
	Error *struct{ Message string }
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	label, old := "A", "B"
	if saved, _ := os.ReadFile(checkpoint); string(saved) == "B" {
		label, old = old, label
	}
	check(pushAll(label))
	check(indexChanged(label))
	check(sweep(old)) // what still has the old label was not found again
	check(os.WriteFile(checkpoint, []byte(old), 0o644))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func pushAll(label string) error {
	return fs.WalkDir(folder, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		err = push(file, label)
		if err != nil && !*fixed {
			// The bug: one bad file should not stop the run, so it carries on.
			log.Printf("skipping %s: %v", file, err)
			return nil
		}
		return err
	})
}

func push(file, label string) error {
	content, err := fs.ReadFile(folder, file)
	if err == nil {
		_, err = call(itemPath(file)+":push", object{"item": object{"queue": label, "contentHash": hash(content)}})
	}
	return err
}

func indexChanged(label string) error {
	for {
		polled, err := call(items+":poll", object{"queue": label, "statusCodes": []string{"ERROR", "MODIFIED", "NEW_ITEM"}})
		if err != nil || len(polled.Items) == 0 {
			return err
		}
		for _, item := range polled.Items {
			file, _ := url.PathUnescape(path.Base(item.Name))
			if err := index(file, label); err != nil {
				return err
			}
		}
	}
}

func index(file, label string) error {
	content, err := fs.ReadFile(folder, file)
	if os.IsNotExist(err) {
		return nil // deleted since an earlier run pushed it; the next sweep of this label takes it
	}
	if err != nil {
		return err
	}
	described, err := describe(file, content)
	if err != nil {
		return err
	}
	return finish(call(itemPath(file)+":index", object{"mode": "SYNCHRONOUS", "item": object{
		"queue":    label,
		"version":  fmt.Append(nil, time.Now().UnixNano()),
		"itemType": "CONTENT_ITEM",
		"acl":      object{"readers": []object{{"gsuitePrincipal": object{"gsuiteDomain": true}}}},
		"metadata": object{"title": file},
		"content":  described,
	}}))
}

// describe sends small content inline, and uploads the rest.
func describe(file string, content []byte) (object, error) {
	described := object{"contentFormat": "RAW", "hash": hash(content)}
	if len(content) <= 100<<10 {
		described["inlineContent"] = content
		return described, nil
	}
	upload, err := call(itemPath(file)+":upload", object{})
	if err != nil {
		return nil, err
	}
	described["contentDataRef"] = object{"name": upload.Name}
	address := server + "/upload/v1/media/" + upload.Name + "?uploadType=media"
	_, err = read(http.Post(address, "application/octet-stream", bytes.NewReader(content)))
	return described, err
}

func sweep(label string) error {
	return finish(call(items+":deleteQueueItems", object{"queue": label}))
}

// finish waits for the operation of a write.
func finish(operation answer, err error) error {
	for err == nil && !operation.Done {
		time.Sleep(100 * time.Millisecond)
		operation, err = call(operation.Name, nil)
	}
	if operation.Error != nil {
		return errors.New(operation.Error.Message)
	}
	return err
}

// itemPath escapes the file's path once to make an id of it, and once more for the URL.
func itemPath(file string) string { return items + "/" + url.PathEscape(url.PathEscape(file)) }

func hash(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content))[:16] }

// call posts a request, or gets the path if there is none.
func call(path string, request object) (answer, error) {
	if request == nil {
		return read(http.Get(server + "/v1/" + path))
	}
	body, _ := json.Marshal(request)
	return read(http.Post(server+"/v1/"+path, "application/json", bytes.NewReader(body)))
}

func read(response *http.Response, err error) (answer, error) {
	var result answer
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return result, fmt.Errorf("the API answered %s", response.Status)
	}
	if response.ContentLength != 0 { // an upload has an empty answer
		err = json.NewDecoder(response.Body).Decode(&result)
	}
	return result, err
}
