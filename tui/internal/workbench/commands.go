package workbench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
)

// commandPrompt is the prompt after a colon.
type commandPrompt struct{ history []string }

func (p *commandPrompt) open(w *workspace, start string) *dialog.Prompt {
	var ids []string
	if lister, ok := w.tab().Pane.(pane.IDLister); ok {
		ids = lister.VisibleIDs()
	}
	labels := w.now.LabelNames()
	return dialog.NewPrompt(dialog.Question{
		Sign:     ":",
		Title:    "Command",
		Start:    start,
		History:  p.history,
		Complete: func(line string) ([]string, string) { return script.Complete(line, ids, labels) },
		Accept:   p.accept,
	})
}

func (p *commandPrompt) accept(line string) (pane.Msg, error) {
	switch strings.TrimSpace(line) {
	case "q", "quit":
		return askToQuit{}, nil
	case "help":
		return showHelp{}, nil
	}
	command, err := script.ParseLine(line)
	if err != nil || command.Verb == "" {
		return nil, err
	}
	p.history = append(p.history, command.Text)
	return pane.Run{line}, nil
}

// run runs lines as one action, after asking if they would remove something.
func (w *workspace) run(lines []string, progress func(string)) pane.Msg {
	var commands []script.Command
	for _, line := range lines {
		command, err := script.ParseLine(line)
		if err != nil {
			return pane.Problem(line, err)
		}
		if command.Verb != "" {
			commands = append(commands, command)
		}
	}
	if len(commands) == 0 {
		return nil
	}
	switch first := commands[0]; {
	case first.Cue != nil && first.Cue.Kind == script.Show:
		return pane.Show(first.Cue.Text)
	case first.Cue != nil && first.Cue.Kind == script.Simulate:
		return pane.Simulate{Options: *first.Cue.Simulation, Speed: 1}
	case w.rewoundTo != nil && !first.AllowedInPast():
		return pane.Tell("Rewound", "The past is read only. Press esc to return to the present.")
	case first.Removes != nil:
		return w.confirmRemoval(commands, w.execute(commands, progress))
	}
	return w.execute(commands, progress)
}

func (w *workspace) execute(commands []script.Command, progress func(string)) pane.LongJob {
	return func(ctx context.Context) (pane.Msg, error) {
		before := w.app.Engine.Seq()
		w.session.Progress = progress
		results, err := w.session.RunAsOne(ctx, commands)
		source := w.session.Source()
		return pane.Apply(func() pane.Msg {
			w.commandsRun++
			return pane.Batch{w.setSource(source), present(results, before), listing(results)}
		}), err
	}
}

// runQuietly runs a line that the workbench itself has written, and shows no result.
func (w *workspace) runQuietly(line string) pane.Job {
	return func(ctx context.Context) (pane.Msg, error) {
		command, err := script.ParseLine(line)
		if err == nil {
			_, err = w.session.Run(ctx, command)
		}
		source := w.session.Source()
		return pane.Apply(func() pane.Msg { return w.setSource(source) }), err
	}
}

// present explains the last result, or the first that went wrong. The commands began after the call numbered before.
func present(results []script.Result, before uint64) pane.Batch {
	if len(results) == 0 {
		return nil
	}
	msgs := pane.Batch{pane.Highlight(before)}
	shown := results[len(results)-1]
	failed := slices.DeleteFunc(slices.Clone(results), func(r script.Result) bool { return r.OK })
	if len(failed) > 0 {
		shown = failed[0]
		msgs = append(msgs, pane.CommandFailed{})
	}
	if shown.Diff != nil {
		return append(msgs, pane.DiffReported{Command: shown.Command, Report: shown.Diff, AsOf: before})
	}
	if shown.Touched != "" {
		msgs = append(msgs, pane.RevealItem{ID: shown.Touched})
	}
	explanation := explainResult(shown)
	if len(results) > 1 {
		explanation.Title += fmt.Sprintf(" (%d commands, %d refused)", len(results), len(failed))
	}
	return append(msgs, explanation)
}

func explainResult(r script.Result) pane.Explanation {
	explanation := pane.Explanation{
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
		lines := r.Lines()
		explanation.Lines = lines[:min(len(lines), mostLines)]
		explanation.Warnings = r.Warnings
		if more := len(lines) - mostLines; more > 0 {
			explanation.Lines = append(explanation.Lines, "and "+text.Count(more, "more line"))
		}
	}
	if len(explanation.Lines) == 0 {
		explanation.Lines = []string{"Done."}
	}
	return explanation
}

// listing opens a result that is a list in a pager.
func listing(results []script.Result) pane.Msg {
	if len(results) != 1 {
		return nil
	}
	r := results[0]
	if lines := r.Lines(); r.IsList() && r.Diff == nil && len(lines) > 1 {
		return dialog.NewPager(r.Command, lines)
	}
	return nil
}

// undoNote says whether a removal can be taken back.
func (w *workspace) undoNote() string {
	if w.session.UndoIsOff() {
		return "This cannot be undone, because undo is off. To change that, cancel and type :undo on."
	}
	return "u undoes it until you quit, a later call changes one of these items, or the journal drops it."
}

// confirmRemoval shows what the commands would remove, unless that is nothing.
func (w *workspace) confirmRemoval(commands []script.Command, execute pane.Msg) pane.Query {
	question := commands[0].Text
	if len(commands) > 1 {
		question += fmt.Sprintf(" and %d more", len(commands)-1)
	}
	source := w.source
	return pane.Context{App: w.app}.Look(func(_ context.Context, v *engine.View) (pane.Msg, error) {
		loss, err := totalLoss(v, source, commands)
		if loss.Count == 0 {
			return execute, err
		}
		return &dialog.Confirm{
			Title:      question + "?",
			Paragraphs: slices.Insert(describe.Loss(loss), 1, w.undoNote()),
			YesHint:    "remove",
			Yes:        execute,
		}, err
	})
}

func totalLoss(v *engine.View, source string, commands []script.Command) (total engine.Loss, err error) {
	for _, command := range commands {
		call, err := command.Removal(v, source)
		if err != nil {
			return total, err
		}
		loss, err := v.WouldRemove(call, describe.LossesShown)
		if err != nil {
			return total, err
		}
		total.Count += loss.Count
		total.Contained += loss.Contained
		total.Hidden += loss.Hidden
		total.Sample = append(total.Sample, loss.Sample...)
	}
	return total, nil
}
