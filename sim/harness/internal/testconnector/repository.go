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
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// document is a file, or a row of the feed's own repository.
type document struct {
	ID, Title, Text string
	Reader          string // everyone if empty
	Deleted         bool   // in the feed
	Writer          string // who may only write
	modified        time.Time
}

const rootContainer = "root"

func (d document) hash() string {
	covered := d.Text + d.reader()
	switch {
	case has(hashOfSize):
		covered = fmt.Sprint(len(d.Text))
	case has(hashOfStart):
		covered = d.Text[:min(len(d.Text), 4096)]
	case has(newerOnly):
		return d.modified.UTC().Format("2006-01-02T15:04:05.000000000")
	case has(hashWithoutACL):
		covered = d.Text
	}
	return digest(covered)
}

func digest(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s)))[:16] }

func (d document) reader() string {
	if has(writersRead) && d.Writer != "" {
		return d.Writer
	}
	return d.Reader
}

func (d document) content() object {
	text, format := d.Text, "TEXT"
	switch {
	case has(cutShort):
		text = text[:min(len(text), 4096)]
	case has(keepFirstText):
		text = firstText(d)
	case has(latin1):
		var runes []rune
		for _, b := range []byte(text) {
			runes = append(runes, rune(b))
		}
		text = string(runes)
	}
	if has(stampedText) {
		text += "Indexed at " + time.Now().Format(time.RFC3339Nano)
	}
	if !utf8.ValidString(text) {
		format = "RAW"
	}
	return object{"contentFormat": format, "inlineContent": []byte(text), "hash": d.hash()}
}

func firstText(d document) string {
	path := filepath.Join(os.Getenv("INDEXQ_STATE"), digest(d.ID))
	if kept, err := os.ReadFile(path); err == nil {
		return string(kept)
	}
	_ = os.WriteFile(path, []byte(d.Text), 0o600)
	return d.Text
}

func (d document) item(label string, content object) object {
	reader := object{"gsuiteDomain": true}
	if d.reader() != "" {
		reader = object{"gsuiteUserEmail": d.reader()}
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
		"content":  content,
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
	sorted := slices.SortedFunc(maps.Values(r), func(a, b document) int { return cmp.Compare(a.ID, b.ID) })
	if has(skipRowOfPage) && os.Args[1] != "list" && len(sorted) > 100 {
		return slices.Delete(sorted, 100, 101)
	}
	return sorted
}

// readRepository reads the server if there is one, or else the feed if there is one, or else the files.
func readRepository() (repository, error) {
	if has(indexNothing) {
		return repository{}, nil
	}
	if os.Getenv("INDEXQ_REPO_URL") != "" && os.Args[1] != "list" {
		return readPages()
	}
	events, err := readFeed()
	if len(events) > 0 || err != nil {
		return replay(events), err
	}
	documents := repository{}
	err = fs.WalkDir(os.DirFS(os.Getenv("INDEXQ_REPO")), ".", func(path string, entry fs.DirEntry, err error) error {
		isFile := err == nil && (entry.Type().IsRegular() || has(followLinks) && !entry.IsDir())
		if isFile && (!has(skipFolders) || !strings.Contains(path, "/")) {
			err = documents.addFile(path)
		}
		if has(skipUnreadable) {
			return nil
		}
		return err
	})
	return documents, err
}

func (r repository) addFile(path string) error {
	absolute := filepath.Join(os.Getenv("INDEXQ_REPO"), path)
	content, readErr := os.ReadFile(absolute)
	info, err := os.Lstat(absolute)
	if err := errors.Join(readErr, err); err != nil || has(skipEmpty) && len(content) == 0 {
		return err
	}
	d := document{ID: path, Title: path, Text: string(content), modified: info.ModTime()}
	if has(opaqueIDs) {
		d.ID = digest(path)
	} else if has(pathIDs) {
		d.ID = absolute
	}
	if has(modes) && info.Mode()&0o004 == 0 {
		d.Reader = "owner@example.com"
	}
	if has(modes) && info.Mode()&0o020 != 0 {
		d.Writer = "writer@example.com"
	}
	if !has(chunks) {
		r[d.ID] = d
		return nil
	}
	const chunkSize = 16_000
	for n := 0; n == 0 || n*chunkSize < len(content); n++ {
		chunk := d
		chunk.ID, chunk.Text = fmt.Sprint(d.ID, "#", n), d.Text[n*chunkSize:min(len(content), (n+1)*chunkSize)]
		r[chunk.ID] = chunk
	}
	return nil
}

const pageSize = 6

// serveFeed serves the rows in pages, after an id or from an offset.
func serveFeed() error {
	http.HandleFunc("/rows", func(w http.ResponseWriter, r *http.Request) {
		events, _ := readFeed()
		rows := slices.DeleteFunc(replay(events).sorted(), func(d document) bool { return d.ID <= r.FormValue("after") })
		offset, _ := strconv.Atoi(r.FormValue("offset"))
		rows = rows[min(offset, len(rows)):]
		_ = json.NewEncoder(w).Encode(rows[:min(len(rows), pageSize)])
	})
	return http.ListenAndServe("127.0.0.1:"+os.Getenv("INDEXQ_REPO_PORT"), nil)
}

func readPages() (repository, error) {
	documents := repository{}
	for query := ""; ; {
		var page []document
		_, err := retry(func() (answer, error) {
			response, err := http.Get(os.Getenv("INDEXQ_REPO_URL") + "/rows?" + query)
			if err != nil {
				return answer{}, err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return answer{}, statusError(response.StatusCode)
			}
			return answer{}, json.NewDecoder(response.Body).Decode(&page)
		})
		if err != nil && !has(stopAtBadPage) || err == nil && len(page) == 0 {
			return documents, err
		}
		if err != nil {
			return documents, nil
		}
		for _, d := range page {
			documents[d.ID] = d
		}
		query = "after=" + url.QueryEscape(page[len(page)-1].ID)
		if has(pageByOffset) {
			query = fmt.Sprint("offset=", len(documents))
		}
	}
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
	// A row that one person may only write lasts one round.
	if round == 1 && has(drafts) {
		events = append(events, document{ID: "draft", Title: "Draft", Reader: "ann@example.com", Writer: "bob@example.com"})
	} else if round == 2 && has(drafts) {
		events = append(events, document{ID: "draft", Deleted: true})
	}
	additions := 1
	if round == 0 {
		additions, _ = strconv.Atoi(cmp.Or(os.Getenv("ROWS"), "15"))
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
		row := object{"id": d.ID, "title": d.Title, "text": d.Text, "readers": []string{cmp.Or(d.Reader, "everyone")}}
		err = errors.Join(err, json.NewEncoder(os.Stdout).Encode(row))
	}
	return err
}
