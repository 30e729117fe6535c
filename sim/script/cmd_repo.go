package script

import (
	"cmp"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/repo"
)

// sampleEdit is a way to change a document of the sample repository.
type sampleEdit struct {
	name string
	// done completes "the document is … the repository".
	done    string
	creates bool
	apply   func(sample repo.Tree, id, content string) repo.Tree
}

func (e sampleEdit) String() string { return e.name }

var sampleEdits = []sampleEdit{
	{name: "add", done: "added to", creates: true, apply: writeDocument},
	{name: "edit", done: "edited in", apply: writeDocument},
	{name: "delete", done: "deleted from", apply: func(s repo.Tree, id, _ string) repo.Tree { return s.Without(id) }},
	{name: "lock", done: "locked in", apply: setUnreadable(true)},
	{name: "unlock", done: "unlocked in", apply: setUnreadable(false)},
}

// writeDocument makes up a new text if content is empty.
func writeDocument(sample repo.Tree, id, content string) repo.Tree {
	document := sample[id]
	document.Text = cmp.Or(content, cmp.Or(document.Text, id)+"+")
	return sample.With(id, document)
}

func setUnreadable(unreadable bool) func(sample repo.Tree, id, content string) repo.Tree {
	return func(sample repo.Tree, id, _ string) repo.Tree {
		return sample.With(id, repo.Document{Text: sample[id].Text, Unreadable: unreadable})
	}
}

var repoVerb = &verb{
	name:     "repo",
	operands: strings.Join(lowerNames(sampleEdits), "|") + " ID",
	options:  []option{{name: "text", value: "TEXT"}},
	help:     "Change a document of the sample repository. A locked document cannot be read.",
	traits:   takesID,
	keywords: lowerNames(sampleEdits),
	parse: func(a *args) action {
		edit := choose(a, "change", a.required("a change"), sampleEdits)
		id := a.required("an id")
		content := a.option("text")
		return func(x *execution) error {
			return x.app.UpdateMemory(func() error { return editSample(x, edit, id, content) })
		}
	},
}

func editSample(x *execution, edit sampleEdit, id, content string) error {
	sample := x.app.Sample()
	_, exists := sample[id]
	switch {
	case x.app.Folder != nil:
		x.unrepeatable = true
		return engine.Refusef(engine.FailedPrecondition,
			"indexq only reads %s: change its files with another program", text.Brief(x.app.Folder.Path))
	case id == "":
		return engine.Refusef(engine.InvalidArgument, "the document's id is empty")
	case edit.creates && exists:
		return engine.Refusef(engine.FailedPrecondition, "the repository already has %s", text.Brief(id))
	case !edit.creates && !exists:
		return engine.Refusef(engine.NotFound, "the repository has no document %s", text.Brief(id))
	}
	x.app.SetSample(edit.apply(sample, id, content))
	x.result.Touched = id
	x.sayf("%s is %s the repository. The queue learns of that only from the next traversal.", text.Brief(id), edit.done)
	return nil
}
