package script

import (
	"cmp"
	"fmt"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/internal/repo"
	"github.com/indexq/indexq/sim/traverse"
)

func repositoryVerbs() []*verb {
	return []*verb{
		declare("traverse", "Run one whole A/B traversal of the repository, or finish the one under way.", func(*args) action {
			return stepping(func(_, now traverse.State) bool { return now.Phase != traverse.Idle })
		}),
		declare("step [phase|stop]", "Make the traversal's next call, or finish its phase. With stop it gives up pushing, and will sweep anyway.", stepVerb),
		declare("walk ID", "Begin the four-step walkthrough for one document; step goes on with it.", func(a *args) action {
			id := a.need("an id")
			return traversing(func(r *running, t traverse.Stepper, s traverse.State) (traverse.State, error) {
				next, err := t.Walk(s, id)
				if r.result.Touched = id; err == nil {
					r.say(fmt.Sprintf("The walkthrough of %s begins.", text.Brief(id)))
				}
				return next, err
			})
		}),
		declare("repo add|edit|delete|lock|unlock ID [text=TEXT]", "Change a document of the sample repository. A locked one cannot be read.", editSample),
	}
}

func stepVerb(a *args) action {
	word, given := a.maybe()
	switch {
	case !given:
		return stepping(func(_, _ traverse.State) bool { return false })
	case choose(a, "step", word, []string{"phase", "stop"}) == "phase":
		return stepping(func(first, now traverse.State) bool {
			return now.Phase != traverse.Idle && (first.SamePhase(now) || first.Phase == traverse.Idle && now.Phase == traverse.Push)
		})
	}
	return traversing(func(r *running, _ traverse.Stepper, s traverse.State) (traverse.State, error) {
		next, err := s.StopEarly()
		if err == nil {
			r.say(fmt.Sprintf("Stopped with %s not pushed. The traversal goes on as if it had seen everything.", text.Count(len(s.Listing)-s.Pushed, "document")))
		}
		return next, err
	})
}

func traversing(move func(*running, traverse.Stepper, traverse.State) (traverse.State, error)) action {
	return exclusively(func(r *running) error {
		w := r.app
		t := traverse.Stepper{Engine: w.Engine, Repo: w.Sample(), Source: r.source, Call: r.stage,
			Listed: func(found int) { r.Progress("listing: " + text.Count(found, "file")) }}
		if w.Folder != nil {
			if t.Repo = w.Folder; r.remote {
				return errRemote()
			}
		}
		next, err := move(r, t, w.Traversal(r.source))
		w.SetTraversal(r.source, next)
		return err
	})
}

func exclusively(do action) action {
	return func(r *running) error { return r.app.UpdateMemory(func() error { return do(r) }) }
}

func errRemote() error {
	return engine.Refusef(engine.PermissionDenied, "the control route cannot read or write the server's files")
}

// stepping makes one step, and more while goOn says so.
func stepping(goOn func(first, now traverse.State) bool) action {
	return traversing(func(r *running, t traverse.Stepper, first traverse.State) (s traverse.State, err error) {
		var told, remarks []string
		var swept string
		t.Call = func(c engine.Call) (entry engine.Entry, err error) {
			switch entry, err = r.stage(c); {
			case err != nil || c.Op == engine.OpTraversal:
			case c.Op == engine.OpSweep:
				r.result.Count, swept = &entry.Count, explain.Call(entry)
			case len(told) < 2:
				told = append(told, Format(entry.Call), explain.Call(entry))
			}
			return entry, err
		}
		s = first
		steps := 0
		for err == nil && (steps == 0 || goOn(first, s)) {
			var remark string
			was := s.Phase
			s, remark, err = t.Step(r.ctx, s)
			if was == traverse.Sweep {
				remark = cmp.Or(remark, swept)
			}
			// A traversal of many files would remark on each one that has gone.
			if remark != "" && (steps == 0 || was != traverse.Push) {
				remarks = append(remarks, remark)
			}
			if steps++; steps%50 == 0 {
				r.Progress(tally(s))
				r.app.SetTraversal(r.source, s)
			}
			err = cmp.Or(err, r.ctx.Err())
		}
		if steps > 1 {
			told, r.result.Touched = []string{fmt.Sprintf("Under %s: %s.", s.Label, tally(s))}, ""
		}
		if first.Phase == traverse.Idle && len(remarks) > 0 {
			told, remarks = append([]string{remarks[0]}, told...), remarks[1:]
		}
		r.say(append(told, remarks...)...)
		return s, err
	})
}

func tally(s traverse.State) string {
	sentence := fmt.Sprintf("%s of %s pushed, %s indexed", text.Number(s.Pushed), text.Number(len(s.Listing)), text.Number(s.Indexed))
	if s.Single {
		sentence = text.Number(s.Indexed) + " indexed"
	}
	if s.Unreadable > 0 {
		sentence += ", " + text.Count(s.Unreadable, "repository error")
	}
	if s.Refused > 0 {
		sentence += ", " + text.Number(s.Refused) + " refused for the length of the name"
	}
	return sentence
}

func editSample(a *args) action {
	change := choose(a, "change", a.need("a change"), []string{"add", "edit", "delete", "lock", "unlock"})
	id, content := a.need("an id"), a.option("text")
	return exclusively(func(r *running) error {
		w := r.app
		sample := w.Sample()
		document, exists := sample[id]
		switch {
		case w.Folder != nil:
			return notNow("indexq only reads %s: change its files in another window", w.Folder.Path)
		case id == "":
			return engine.Refusef(engine.InvalidArgument, "the document's id is empty")
		case change == "add" && exists:
			return notNow("the repository already has %s", id)
		case change != "add" && !exists:
			return engine.Refusef(engine.NotFound, "the repository has no document %s", text.Brief(id))
		case change == "add" || change == "edit":
			document = repo.Document{Text: cmp.Or(content, cmp.Or(document.Text, id)+"+"), Unreadable: document.Unreadable}
		default:
			document.Unreadable = change == "lock"
		}
		if sample = sample.With(id, document); change == "delete" {
			sample = sample.Without(id)
		}
		w.SetSample(sample)
		r.result.Touched = id
		past := map[string]string{"add": "added to", "edit": "edited in", "delete": "deleted from", "lock": "locked in", "unlock": "unlocked in"}
		r.say(fmt.Sprintf("%s is %s the repository. The queue knows nothing of that until a traversal comes by.", text.Brief(id), past[change]))
		return nil
	})
}
