package traverse

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/repo"
)

// A traversal sweeps what its repository lacks, so it runs only where every item is its own or was made by hand.
// The items themselves show that, by their history or their shape. No mark is stored, so the check also holds for a
// store that an earlier release wrote.

// checkOwnership refuses a data source that something else has filled. The calls up to checked need no second look.
func (t *Stepper) checkOwnership(ctx context.Context, checked uint64) error {
	if checked > 0 && checked == t.Engine.Seq() {
		return nil
	}
	return t.Engine.Look(func(v *engine.View) error {
		err := t.refuseForeignItems(ctx, v, checked)
		if err == nil {
			t.checked = v.Seq
		}
		return err
	})
}

func (t *Stepper) refuseForeignItems(ctx context.Context, v *engine.View, checked uint64) error {
	if v.Total(t.Source) == 0 || checked == v.Seq {
		return nil
	}
	foreignWrites := false // some call after checked may have stored foreign items in the data source
	err := v.Entries(checked+1, v.Seq, func(e queue.Entry) bool {
		foreignWrites = foreignWriter(e.Call) != "" && (e.Call.Source == t.Source || e.Call.Op == queue.OpImport)
		return !foreignWrites
	})
	journalIsWhole := checked+1 >= v.FirstSeq
	if err != nil || journalIsWhole && !foreignWrites {
		return err
	}
	label, interrupted, err := t.loadLabel()
	if err != nil {
		return err
	}
	var failure error
	err = v.Each(engine.Scan{Source: t.Source, Order: engine.IDOrder}, func(it queue.Item) bool {
		looksOwn := label != "" && looksTraversed(it, interrupted)
		if looksOwn && !foreignWrites {
			return true // saves reading the history of each file of a large folder
		}
		writer, known, err := findForeignWriter(v, it)
		if !known && !looksOwn {
			writer = "something other than a traversal"
		}
		failure = cmp.Or(err, ctx.Err())
		if failure == nil && writer != "" {
			failure = queue.Refusef(queue.FailedPrecondition,
				"data source %s holds items from %s, such as %s, and a traversal could sweep them: "+
					"switch to another source", text.Brief(t.Source), writer, explain.ID(it.ID))
		}
		return failure == nil
	})
	return cmp.Or(err, failure)
}

// foreignWriter names who makes a call that stores items, unless that is the user or a traversal.
func foreignWriter(c queue.Call) string {
	switch {
	case c.Op == queue.OpImport:
		return "an import or a pull"
	case isWrite(c) && (c.Wire != nil || c.Connector != "" && c.Connector != Connector):
		return "a connector"
	}
	return ""
}

func isWrite(c queue.Call) bool { return c.Op == queue.OpPush || c.Op == queue.OpIndex }

// findForeignWriter follows an item's history back to its creation, or to a traversal's write. It is not known if the
// journal ends before that.
func findForeignWriter(v *engine.View, it queue.Item) (writer string, known bool, err error) {
	for limit := 1; ; limit *= 8 { // the last call usually decides
		events, err := v.HistoryOf(it, limit)
		for _, event := range events {
			c := event.Entry.Call
			if event.Entry.Refusal != nil {
				continue
			}
			writer = foreignWriter(c)
			if writer != "" || isWrite(c) && (c.Connector == Connector || !event.Before.Exists()) {
				return writer, true, err
			}
		}
		if err != nil || len(events) < limit {
			return "", false, err
		}
	}
}

var (
	automaticVersion = regexp.MustCompile(`^\d{6}$`)
	repositoryHash   = regexp.MustCompile(`^([0-9a-f]{6}|[0-9a-f]{32})$`) // of the sample, or of a folder
)

// looksTraversed reports whether an item is just as a traversal leaves one.
func looksTraversed(it queue.Item, interrupted bool) bool {
	switch {
	case it.Queue != "A" && it.Queue != "B":
		return false
	case !it.Indexed():
		return interrupted || len(it.Errors) > 0
	}
	return it.Digest == queue.Digest{} && automaticVersion.MatchString(it.Version) &&
		repositoryHash.MatchString(it.Hashes.Content)
}

// MirrorsFolder reports whether a real folder has been traversed into a data source.
func MirrorsFolder(v *engine.View, source string) (bool, error) {
	kind, err := v.Named(queue.NamedKey{Kind: queue.NamedTraversal, Scope: source, Name: kindRecord})
	return kind != "", err
}

// claimSource keeps one repository from sweeping what a traversal of another has put into the data source.
func (t *Stepper) claimSource(ctx context.Context, traversedBefore bool) error {
	kind, kindErr := t.load(kindRecord)
	stored, originErr := t.load(originRecord)
	if err := cmp.Or(kindErr, originErr); err != nil {
		return err
	}
	folder, isFolder := t.Repo.(*repo.Folder)
	switch {
	case !isFolder && kind != "":
		return queue.Refusef(queue.FailedPrecondition,
			"data source %s mirrors a folder, and traversing the sample would sweep its items: "+
				"start with --repo, or switch to another source", text.Brief(t.Source))
	case !isFolder:
		return nil
	case kind == "" && stored == "" && traversedBefore:
		stored = sampleOrigin
	}
	origin, err := originOf(folder)
	if err != nil || origin == stored {
		return err
	}
	if kind != "" || stored != "" {
		err = t.Engine.Look(func(v *engine.View) error { return t.refuseOtherOrigin(ctx, v, folder, stored) })
	}
	if err == nil && kind == "" {
		err = t.save(kindRecord, folderKind)
	}
	if err != nil {
		return err
	}
	return t.save(originRecord, origin)
}

// originOf is a hash, so that a saved script does not tell where the folder lies.
func originOf(folder *repo.Folder) (string, error) {
	path, err := filepath.Abs(folder.Path)
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil { // the listing reports a folder that has gone
		path = resolved
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))), nil
}

func (t *Stepper) refuseOtherOrigin(ctx context.Context, v *engine.View, folder *repo.Folder, stored string) error {
	if v.Total(t.Source) == 0 || stored == movedOrigin {
		return nil
	}
	if stored == sampleOrigin {
		return queue.Refusef(queue.FailedPrecondition,
			"data source %s mirrors the sample, and traversing a folder would sweep its items: "+
				"switch to an unused one with the command source NAME", text.Brief(t.Source))
	}
	if stored == "" { // an earlier release noted no origin, so the items have to tell
		found := 0
		err := v.Each(engine.Scan{Source: t.Source, Order: engine.IDOrder}, func(it queue.Item) bool {
			if folder.Has(it.ID) {
				found++
			}
			return ctx.Err() == nil
		})
		if err := cmp.Or(err, ctx.Err()); err != nil || 2*found > v.Total(t.Source) {
			return err
		}
	}
	return queue.Refusef(queue.FailedPrecondition,
		"data source %s mirrors another folder, and traversing this one would sweep its items: "+
			"switch to an unused one with the command source NAME. If it is the same folder, or has only moved, "+
			"say so with: traversal-state %s %s", text.Brief(t.Source), originRecord, movedOrigin)
}
