package sim

import (
	"cmp"
	"fmt"
	"path"
	"strconv"

	"github.com/indexq/indexq/engine/cloudsearch"
)

const root = "/"

// document is a file or a folder. Its id is its path, so a move gives it a new
// one, and no id is used twice.
type document struct {
	id       string
	folder   bool
	number   int
	revision int

	// Only a planted bug sets these.
	site  string
	empty bool
}

func (d document) hash() string { return strconv.Itoa(d.number) + "." + strconv.Itoa(d.revision) }

func (d document) content() string {
	if d.empty {
		return ""
	}
	return "Revision " + strconv.Itoa(d.revision) + " of document " + strconv.Itoa(d.number)
}

// payload stands for what a connector notes for its workers.
func (d document) payload() string {
	if d.folder {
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
	url := fmt.Sprintf("https://%s.example/%d", cmp.Or(d.site, "files"), d.number)
	return &cloudsearch.Document{
		ACL:      &cloudsearch.ACL{Readers: everyone},
		Metadata: &cloudsearch.Metadata{SourceRepositoryURL: url},
		Content:  &cloudsearch.Content{InlineContent: []byte(d.content()), ContentFormat: cloudsearch.FormatText},
	}
}
