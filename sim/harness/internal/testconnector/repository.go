package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// document is a file, or a row of the feed's own repository.
type document struct {
	ID, Title, Text string
	Reader          string // everyone if empty
	Deleted         bool   // in the feed
}

const rootContainer = "root"

func (d document) hash() string {
	covered := d.Text + d.Reader
	switch {
	case has(hashOfSize):
		covered = fmt.Sprint(len(d.Text))
	case has(hashOfStart):
		covered = d.Text[:min(len(d.Text), 4096)]
	case has(hashWithoutACL):
		covered = d.Text
	}
	return digest(covered)
}

func digest(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s)))[:16] }

func (d document) item(label string) object {
	reader := object{"gsuiteDomain": true}
	if d.Reader != "" {
		reader = object{"gsuiteUserEmail": d.Reader}
	}
	metadata := object{"title": d.Title, "sourceRepositoryUrl": "https://example.com/" + url.PathEscape(d.ID)}
	if has(crawlTime) {
		metadata["updateTime"] = time.Now().UTC().Format(time.RFC3339)
	}
	it := object{
		"queue":    label,
		"version":  version(),
		"itemType": "CONTENT_ITEM",
		"acl":      object{"readers": []object{{"gsuitePrincipal": reader}}},
		"metadata": metadata,
		"content":  object{"contentFormat": "TEXT", "inlineContent": []byte(d.Text), "hash": d.hash()},
	}
	switch {
	case d.ID == rootContainer:
		it["itemType"] = "CONTAINER_ITEM"
	case has(containers):
		metadata["containerName"] = rootContainer
	}
	return it
}

// repository holds documents by id.
type repository map[string]document

func (r repository) sorted() []document {
	return slices.SortedFunc(maps.Values(r), func(a, b document) int { return cmp.Compare(a.ID, b.ID) })
}

// readRepository reads the feed if there is one, and else the files.
func readRepository() (repository, error) {
	events, err := readFeed()
	if len(events) > 0 || err != nil {
		return replay(events), err
	}
	root := os.Getenv("INDEXQ_REPO")
	documents := repository{}
	return documents, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || has(skipFolders) && strings.Contains(path, "/") {
			return err
		}
		content, err := os.ReadFile(filepath.Join(root, path))
		id := path
		if has(opaqueIDs) {
			id = digest(path)
		} else if has(pathIDs) {
			id = filepath.Join(root, path)
		}
		documents[id] = document{ID: id, Title: path, Text: string(content)}
		return err
	})
}

func feedPath() string { return filepath.Join(os.Getenv("INDEXQ_REPO"), "feed.json") }

func readFeed() (events []document, err error) {
	saved, err := os.ReadFile(feedPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return events, errors.Join(err, json.Unmarshal(saved, &events))
}

func replay(events []document) repository {
	documents := repository{}
	for _, event := range events {
		documents[event.ID] = event
		if event.Deleted {
			delete(documents, event.ID)
		}
	}
	return documents
}

// changeFeed adds, edits, shares and deletes rows, and now and then deletes most of them at once.
func changeFeed() error {
	seed, _ := strconv.ParseUint(os.Getenv("INDEXQ_SEED"), 10, 64)
	round, _ := strconv.ParseUint(os.Getenv("INDEXQ_ROUND"), 10, 64)
	random := rand.New(rand.NewPCG(seed, round))
	events, err := readFeed()
	if err != nil {
		return err
	}
	rows := replay(events).sorted()
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	if round > 0 {
		rows[0].Text += " again"
		rows[1].Reader = fmt.Sprintf("reader%d@example.com", round)
		events = append(events, rows[0], rows[1], document{ID: rows[2].ID, Deleted: true})
	}
	if round == 2 && seed%5 == 0 {
		for _, row := range rows[3:14] {
			events = append(events, document{ID: row.ID, Deleted: true})
		}
	}
	additions := 1
	if round == 0 {
		additions = 15
	}
	for n := range additions {
		id := fmt.Sprintf("row:%d/%d", round, n)
		events = append(events, document{ID: id, Title: id, Text: "the text of " + id})
	}
	encoded, err := json.Marshal(events)
	return errors.Join(err, os.WriteFile(feedPath(), encoded, 0o644))
}

func listFeed() error {
	documents, err := readRepository()
	for _, d := range documents.sorted() {
		err = errors.Join(err, json.NewEncoder(os.Stdout).Encode(object{"id": d.ID, "title": d.Title, "text": d.Text}))
	}
	return err
}
