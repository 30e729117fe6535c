// Foldersync is a small connector with a real bug, for the worked case in docs/testing.md. A run pushes the hash of
// every file in INDEXQ_REPO under one label, indexes what has changed, and sweeps the other label.
package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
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
	api        = os.Getenv("INDEXQ_URL") + "/v1/"
	items      = "indexing/datasources/" + os.Getenv("INDEXQ_SOURCE") + "/items"
)

type object = map[string]any

// answer holds what this connector reads from the answer to a poll, or to a sweep.
type answer struct {
	Items []struct{ Name string }
	Name  string
	Done  bool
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
		if err != nil || entry.IsDir() {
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
	_, err = call(itemPath(file)+":index", object{"mode": "SYNCHRONOUS", "item": object{
		"queue":    label,
		"version":  fmt.Append(nil, time.Now().UnixNano()),
		"itemType": "CONTENT_ITEM",
		"acl":      object{"readers": []object{{"gsuitePrincipal": object{"gsuiteDomain": true}}}},
		"metadata": object{"title": file},
		"content":  object{"contentFormat": "TEXT", "inlineContent": content, "hash": hash(content)},
	}})
	return err
}

func sweep(label string) error {
	operation, err := call(items+":deleteQueueItems", object{"queue": label})
	for err == nil && !operation.Done {
		time.Sleep(100 * time.Millisecond)
		operation, err = call(operation.Name, nil)
	}
	return err
}

// itemPath escapes the file's path once to make an id of it, and once more for the URL.
func itemPath(file string) string { return items + "/" + url.PathEscape(url.PathEscape(file)) }

func hash(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content))[:16] }

// call posts a request, or gets the path if there is none.
func call(path string, request object) (result answer, err error) {
	var response *http.Response
	if request == nil {
		response, err = http.Get(api + path)
	} else {
		body, _ := json.Marshal(request)
		response, err = http.Post(api+path, "application/json", bytes.NewReader(body))
	}
	if err != nil {
		return result, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return result, fmt.Errorf("the API answered %s", response.Status)
	}
	return result, json.NewDecoder(response.Body).Decode(&result)
}
