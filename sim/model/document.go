package model

import (
	"cmp"
	"fmt"
	"path"
	"strconv"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/sim/repo"
)

const root = "/"

// document is a file or a folder. Its id is its path, so a move gives it a new
// one, and no id is used twice.
type document struct {
	id string
	repo.Document

	// Only a planted bug sets these.
	site  string
	empty bool
}

func folderAt(id string, number int) document {
	return document{id: id, Document: repo.Document{Folder: true, Number: number}}
}

func (d document) hash() string { return strconv.Itoa(d.Number) + "." + strconv.Itoa(d.Revision) }

func (d document) content() string {
	if d.empty {
		return ""
	}
	return d.Text
}

// payload stands for what a connector notes for its workers.
func (d document) payload() string {
	if d.Folder {
		return "folder"
	}
	return "file"
}

func (d document) container() string {
	if d.id == root {
		return ""
	}
	return path.Dir(d.id)
}

var everyone = []cloudsearch.Principal{cloudsearch.Everyone()}

// message is what an index call sends of the document.
func (d document) message() *cloudsearch.Document {
	url := fmt.Sprintf("https://%s.example/%d", cmp.Or(d.site, "files"), d.Number)
	return &cloudsearch.Document{
		ACL:      &cloudsearch.ACL{Readers: everyone},
		Metadata: &cloudsearch.Metadata{SourceRepositoryURL: url},
		Content:  &cloudsearch.Content{InlineContent: []byte(d.content()), ContentFormat: cloudsearch.FormatText},
	}
}
