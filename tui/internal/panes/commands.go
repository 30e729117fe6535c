package panes

import (
	"context"
	"fmt"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/jobs"
)

// Line builds a command from a verb and a word, which it quotes.
func Line(verb, word string) string { return verb + " " + text.Word(word) }

// option returns " name=value" to add to a Line, or nothing if the value is empty.
func option(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + "=" + text.Word(value)
}

// Runner and Prompter are for a key that always runs the same line, or offers it at the prompt.
func (w *Workspace) Runner(line string) func()   { return func() { w.Run(line) } }
func (w *Workspace) Prompter(line string) func() { return func() { w.Prompt(line) } }

// Form opens a form that runs commands.
func (w *Workspace) Form(title string, commands func() []string, fields ...dialog.Field) {
	w.Dialog = &dialog.Form{Title: title, Fields: fields, Commands: commands, Submit: func() error {
		w.Run(commands()...)
		return nil
	}}
}

// Run runs lines of the command language as one action, after asking if they would remove something.
func (w *Workspace) Run(lines ...string) {
	commands := make([]script.Command, len(lines))
	for i, line := range lines {
		var err error
		if commands[i], err = script.ParseLine(line); err != nil {
			w.Explain(describe.Problem(line, err))
			return
		}
	}
	switch first := commands[0]; {
	case first.IsCue(script.Show):
		w.ShowNamed(first.Cue.Text)
	case first.IsCue(script.Simulate):
		w.Simulate(*first.Cue.Simulation, 1)
	case w.RewoundTo != nil && !first.AllowedInPast():
		w.Tell("Rewound", "The past is read only. Press esc to return to the present.")
	case first.Removes != nil:
		w.confirmRemoval(commands)
	default:
		w.execute(commands)
	}
}

func (w *Workspace) execute(commands []script.Command) {
	w.Start(jobs.Long, func(ctx context.Context) (func(), error) {
		before := w.App.Engine.Seq()
		w.Session.Progress = w.Work.SetProgress
		results, err := w.Session.RunAsOne(ctx, commands)
		source := w.Session.Source()
		var listing []string // it may be long, so it is not written on the main loop
		if len(results) == 1 && results[0].IsList() && results[0].Diff == nil {
			listing = results[0].Lines()
		}
		return func() {
			w.CommandsRun++
			w.SetSource(source)
			w.Present(before, results...)
			if len(listing) > 1 {
				w.Page(results[0].Command, listing)
			}
		}, err
	})
}

// runQuietly runs a line that the workbench itself has written, and shows no result.
func (w *Workspace) runQuietly(line string) {
	w.Start(jobs.Short, func(ctx context.Context) (func(), error) {
		command, err := script.ParseLine(line)
		if err == nil {
			_, err = w.Session.Run(ctx, command)
		}
		source := w.Session.Source()
		return func() { w.SetSource(source) }, err
	})
}

// noteForDemo puts a cue in the user's own session, from which save-demo writes what was done by hand.
func (w *Workspace) noteForDemo(cue string) {
	if !w.InLesson {
		w.Own.runQuietly(cue)
	}
}

// Present explains the last result, or the first that went wrong. The commands began after the call numbered before.
func (w *Workspace) Present(before uint64, results ...script.Result) {
	if len(results) == 0 {
		return
	}
	w.highlightAfter = before
	shown := results[len(results)-1]
	failed := slices.DeleteFunc(slices.Clone(results), func(r script.Result) bool { return r.OK })
	if len(failed) > 0 {
		shown, w.traversal.playing = failed[0], false
	}
	if shown.Diff != nil {
		w.diff.take(shown, before)
		return
	}
	if shown.Touched != "" {
		w.revealItem(shown.Touched)
	}
	explanation := explainResult(shown)
	if len(results) > 1 {
		explanation.Title += fmt.Sprintf(" (%d commands, %d refused)", len(results), len(failed))
	}
	w.Explain(explanation)
}

func (w *Workspace) revealItem(id string) {
	w.queues.revealID, w.traversal.revealID, w.readers.revealID = id, id, id
}

func explainResult(r script.Result) describe.Explanation {
	explanation := describe.Explanation{
		Title:    r.Command,
		Lines:    r.Text,
		Warnings: slices.Concat(r.Guesses, r.Warnings),
		Rules:    append(r.Fired.List(), r.FiredDocument.List()...),
		Bad:      !r.OK,
	}
	if r.Verdict != nil && r.IsList() {
		explanation.Lines = describe.VerdictInBrief(*r.Verdict)
	} else if r.IsList() {
		// The panel is laid out for every frame, so it gets only as many lines as any screen shows.
		const mostLines = 40
		explanation.Lines, explanation.Warnings = r.Lines(), r.Warnings
		if more := len(explanation.Lines) - mostLines; more > 0 {
			explanation.Lines = append(explanation.Lines[:mostLines:mostLines], "and "+text.Count(more, "more line"))
		}
	}
	if len(explanation.Lines) == 0 {
		explanation.Lines = []string{"Done."}
	}
	return explanation
}

// confirmRemoval shows what the commands would remove, unless that is nothing.
func (w *Workspace) confirmRemoval(commands []script.Command) {
	question, source := commands[0].Text, w.Source
	if len(commands) > 1 {
		question += fmt.Sprintf(" and %d more", len(commands)-1)
	}
	execute := func() { w.execute(commands) }
	w.look(jobs.Query, nil, func(_ context.Context, v *engine.View) (func(), error) {
		loss := totalLoss(v, source, commands)
		if loss.Count == 0 {
			return execute, nil
		}
		undo := "u undoes it until you quit, a later call changes one of these items, or the journal drops it."
		if w.Session.UndoIsOff() {
			undo = "This cannot be undone, because undo is off. To change that, cancel and type :undo on."
		}
		paragraphs := slices.Insert(describe.Loss(loss), 1, undo)
		return func() {
			w.Dialog = &dialog.Confirm{Title: question + "?", Paragraphs: paragraphs, YesHint: "remove", Yes: execute}
		}, nil
	})
}

func totalLoss(v *engine.View, source string, commands []script.Command) (total engine.Loss) {
	for _, command := range commands {
		call, _ := command.Removal(v, source)
		loss, _ := v.WouldRemove(call, describe.LossesShown)
		total.Count += loss.Count
		total.Contained += loss.Contained
		total.Hidden += loss.Hidden
		total.Sample = append(total.Sample, loss.Sample...)
	}
	return total
}
