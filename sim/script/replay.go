package script

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
)

func recordVerbs() []*verb {
	return []*verb{
		declare("save FILE [ID]", "Write the calls so far, or those that concern one item, to a new file as a script that replays them.", save),
		declare("connector [NAME]", "Make the calls that follow in a connector's name, or in your own again.", func(a *args) action {
			name, _ := a.maybe()
			return func(r *running) error {
				r.connector = name
				return nil
			}
		}),
		declare("checkpoint NAME VALUE", "Store a value under a name in the data source. An empty one removes it.", func(a *args) action {
			return calling(engine.Call{Op: engine.OpCheckpoint, ID: a.need("a name"), Payload: a.need("a value")})
		}),
		declare("traversal-state NAME VALUE", "Store a value of the built-in traversal.", func(a *args) action {
			return calling(engine.Call{Op: engine.OpTraversal, ID: a.need("a name"), Payload: a.need("a value")})
		}),
		declare("restore JSON", "Put in one item as export writes it. Saved scripts use this for what the journal has no calls for.", restore),
		declare("revert N...", "Take back the calls made N calls ago, or N-M. Saved scripts use this for an undo.", revert),
	}
}

func save(a *args) action {
	path := a.need("a file")
	var ids []string
	if id, given := a.maybe(); given {
		ids = []string{id}
	}
	return func(r *running) error {
		if r.remote {
			return errRemote()
		}
		for _, id := range ids {
			if err := r.look(func(v *engine.View) error { return everSeen(v, r.source, id) }); err != nil {
				return err
			}
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return engine.Refusef(engine.FailedPrecondition, "cannot save: %v", err)
		}
		var calls int
		err = r.look(func(v *engine.View) (err error) {
			calls, err = Record(r.ctx, file, v, Focus{Source: r.source, IDs: ids})
			return err
		})
		if err = cmp.Or(err, file.Close()); err != nil {
			return engine.Refusef(engine.FailedPrecondition, "cannot save: %v", errors.Join(err, os.Remove(path)))
		}
		r.result.Count = &calls
		r.say(fmt.Sprintf("Saved %s. Replay them with: indexq run %s, or step through with: indexq open %[2]s", text.Count(calls, "call"), text.Word(path)))
		return nil
	}
}

// everSeen refuses an id that no call has named, whose script would be empty.
func everSeen(v *engine.View, source, id string) error {
	it, err := v.Item(source, id)
	seen := it.LastCall() != 0
	if err == nil && !seen {
		err = v.Entries(v.Seq, 0, func(e engine.Entry) bool {
			seen = e.Call.Source == source && e.Call.ID == id
			return !seen
		})
	}
	if err != nil || seen {
		return err
	}
	namesake, err := explain.Namesake(v, source, id)
	if err != nil {
		return err
	}
	return engine.Refusef(engine.NotFound, "%s", strings.TrimSpace(fmt.Sprintf("no call in data source %s concerns %s. %s", text.Brief(source), text.Brief(id), namesake)))
}

func restore(a *args) action {
	record := a.need("an item")
	for _, err := range rest.Records(strings.NewReader(record)) {
		a.fail(err)
	}
	return func(r *running) error {
		return r.call(engine.Call{Op: engine.OpImport, Records: rest.Records(strings.NewReader(record))})
	}
}

func revert(a *args) action {
	var spans [][2]int
	for word := a.need("a number"); word != ""; word, _ = a.maybe() {
		first, last, _ := strings.Cut(word, "-")
		span := [2]int{a.natural("N", first), a.natural("M", cmp.Or(last, first))}
		if span[0] < 1 || span[1] < span[0] || span[1] > maxCommands || len(spans) > 0 && span[0] <= spans[len(spans)-1][1] {
			a.fail(errors.New("revert takes rising numbers from 1 to 1000000, as in: revert 1-3 5"))
		}
		spans = append(spans, span)
	}
	return func(r *running) error {
		c, next := engine.Call{Op: engine.OpRevert}, r.app.Engine.Seq()+1
		for _, span := range spans {
			for ago := span[0]; ago <= span[1]; ago++ {
				c.Targets = append(c.Targets, next-min(next, uint64(ago)))
			}
		}
		slices.Reverse(c.Targets)
		return r.call(c)
	}
}
