package traverse

import (
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/repo"
)

// What a traversal keeps in the store, for each data source. The names and values are part of the stored format.
const (
	// labelRecord holds the label to fill next, followed by underWay until that traversal has finished.
	labelRecord = "traversal"
	underWay    = " under way"
	// kindRecord holds folderKind once a real folder has been traversed into the data source.
	kindRecord = "repository"
	folderKind = "folder"
)

// IsRecordName reports whether a traversal keeps a value under this name.
func IsRecordName(name string) bool { return name == labelRecord || name == kindRecord }

func (t Stepper) load(name string) (value string, err error) {
	err = t.Engine.Look(func(v *engine.View) error {
		value, err = v.Named(engine.NamedKey{Kind: engine.NamedTraversal, Scope: t.Source, Name: name})
		return err
	})
	return value, err
}

func (t Stepper) save(name, value string) error {
	_, err := t.call(engine.Call{Op: engine.OpTraversal, ID: name, Payload: value})
	return err
}

// loadLabel returns the label to fill next, or "" before the first traversal.
func (t Stepper) loadLabel() (label string, interrupted bool, err error) {
	saved, err := t.load(labelRecord)
	label, interrupted = strings.CutSuffix(saved, underWay)
	return label, interrupted, err
}

// checkRepositoryKind keeps the sample from sweeping a folder's items when --repo is forgotten.
func (t Stepper) checkRepositoryKind() error {
	kind, err := t.load(kindRecord)
	if err != nil {
		return err
	}
	_, isSample := t.Repo.(repo.Tree)
	if isSample && kind != "" {
		return engine.Refusef(engine.FailedPrecondition,
			"data source %s mirrors a folder, and traversing the sample would sweep its items: "+
				"start with --repo, or switch to another source", text.Brief(t.Source))
	}
	if !isSample && kind == "" {
		return t.save(kindRecord, folderKind)
	}
	return nil
}
