package traverse

import (
	"cmp"
	"context"
	"regexp"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
)

// A traversal sweeps what its repository lacks, so it runs only where every item is its own or was made by hand.
// The items themselves show that, by their history or their shape. No mark is stored, so the check also holds for a
// store that an earlier release wrote.

// checkOwnership refuses a data source that something else has filled. The calls up to checked need no second look.
// It returns the newest call that it has covered.
func (t Stepper) checkOwnership(ctx context.Context, checked uint64) (uint64, error) {
	if checked > 0 && checked == t.Engine.Seq() {
		return checked, nil
	}
	covered := checked
	err := t.Engine.Look(func(v *engine.View) error {
		if v.Total(t.Source) > 0 {
			if err := t.refuseForeignItems(ctx, v, checked); err != nil {
				return err
			}
		}
		covered = v.Seq
		return nil
	})
	return covered, err
}

// hasForeignWrites reports whether a call in the journal after checked may have stored foreign items in the source.
func (t Stepper) hasForeignWrites(v *engine.View, checked uint64) (found bool, err error) {
	if checked == v.Seq {
		return false, nil
	}
	err = v.Entries(checked+1, v.Seq, func(e engine.Entry) bool {
		found = foreignWriter(e.Call) != "" && (e.Call.Source == t.Source || e.Call.Op == engine.OpImport)
		return !found
	})
	return found, err
}

func (t Stepper) refuseForeignItems(ctx context.Context, v *engine.View, checked uint64) error {
	foreignWrites, err := t.hasForeignWrites(v, checked)
	journalIsWhole := checked+1 >= v.FirstSeq
	if err != nil || journalIsWhole && !foreignWrites {
		return err
	}
	label, interrupted, err := t.loadLabel()
	if err != nil {
		return err
	}
	var failure error
	err = v.Each(engine.Scan{Source: t.Source, Order: engine.IDOrder}, func(it engine.Item) bool {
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
			failure = engine.Refusef(engine.FailedPrecondition,
				"data source %s holds items from %s, such as %s, and a traversal could sweep them: "+
					"switch to another source", text.Brief(t.Source), writer, explain.ID(it.ID))
		}
		return failure == nil
	})
	return cmp.Or(err, failure)
}

// foreignWriter names who makes a call that stores items, unless that is the user or a traversal.
func foreignWriter(c engine.Call) string {
	switch {
	case c.Op == engine.OpImport:
		return "an import or a pull"
	case isWrite(c) && (c.Wire != nil || c.Connector != "" && c.Connector != Connector):
		return "a connector"
	}
	return ""
}

func isWrite(c engine.Call) bool { return c.Op == engine.OpPush || c.Op == engine.OpIndex }

// findForeignWriter follows an item's history back to its creation, or to a traversal's write. It is not known if the
// journal ends before that.
func findForeignWriter(v *engine.View, it engine.Item) (writer string, known bool, err error) {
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
func looksTraversed(it engine.Item, interrupted bool) bool {
	switch {
	case it.Queue != "A" && it.Queue != "B":
		return false
	case !it.Indexed():
		return interrupted || len(it.Errors) > 0
	}
	return it.Digest == engine.Digest{} && automaticVersion.MatchString(it.Version) &&
		repositoryHash.MatchString(it.Hashes.Content)
}
