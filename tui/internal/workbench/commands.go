package workbench

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
)

func problem(title string, err error) pane.Explanation {
	explanation := pane.Tell(title, err.Error())
	explanation.Bad = true
	return explanation
}

// run runs lines as one action, after asking if they would remove something.
func (w *workspace) run(lines []string, progress func(string)) pane.Msg {
	var commands []script.Command
	for _, line := range lines {
		command, err := script.ParseLine(line)
		if err != nil {
			return problem(line, err)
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
	case w.rewoundTo != nil && !slices.Contains([]string{"source", "compare", "save", "pass", "reject", "break", "fault", "ignore"}, first.Verb):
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
			return pane.Batch{w.setSource(source), pane.Highlight(before), present(results), listing(results)}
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

// present explains the last result, or the first that went wrong.
func present(results []script.Result) (msgs pane.Batch) {
	if len(results) == 0 {
		return nil
	}
	shown := results[len(results)-1]
	failed := slices.DeleteFunc(slices.Clone(results), func(r script.Result) bool { return r.OK })
	if len(failed) > 0 {
		shown = failed[0]
		msgs = append(msgs, pane.CommandFailed{})
	}
	if shown.Touched != "" {
		msgs = append(msgs, pane.RevealItem{ID: shown.Touched})
	}
	explanation := pane.Explanation{Title: shown.Command, Lines: shown.Text, Rules: shown.Fired.List(), Bad: !shown.OK}
	if len(results) > 1 {
		explanation.Title += fmt.Sprintf(" (%d commands, %d refused)", len(results), len(failed))
	}
	if len(shown.Text) == 0 {
		explanation.Lines = []string{"Done."}
	}
	return append(msgs, explanation)
}

// listing opens a result that is a list in a pager.
func listing(results []script.Result) pane.Msg {
	if len(results) != 1 {
		return nil
	}
	r := results[0]
	verb, _, _ := strings.Cut(r.Command, " ")
	if r.OK && slices.Contains([]string{"list", "get", "history", "calls", "doctor", "compare"}, verb) && len(r.Lines()) > 1 {
		return dialog.NewPager(r.Command, r.Lines())
	}
	return nil
}

const undoLimits = "u undoes it until you quit, a later call changes one of these items, or the journal drops it."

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
			Paragraphs: slices.Insert(describe.Loss(loss), 1, undoLimits),
			YesHint:    "remove",
			Yes:        execute,
		}, err
	})
}

func totalLoss(v *engine.View, source string, commands []script.Command) (total engine.Loss, err error) {
	for _, command := range commands {
		call := *command.Removes
		call.Source = source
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
