package describe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/ui"
)

// CallInBrief says in a few lines what a call did.
func CallInBrief(e queue.Entry) Explanation {
	command := strings.TrimPrefix(script.Format(e.Call), "# ")
	return Explanation{
		Title:    fmt.Sprintf("#%d %s: %s", e.Seq, explain.Summarize(e).Who, command),
		Lines:    []string{explain.Call(e)},
		Warnings: explain.Guesses(e),
		Rules:    e.RuleList(),
		Bad:      e.Refusal != nil,
	}
}

// Call lists what a call changed in its document, its request, its answer, the items it changed and the rules.
func Call(v *engine.View, e queue.Entry) []string {
	lines := slices.Concat(
		[]string{explain.Call(e)},
		explain.Guesses(e),
		Section("Changed in the document", documentChanges(v, e)...),
		[]string{"", labelled("time", timestamp(e.At))},
		request(e.Call),
	)
	if e.Call.Wire != nil {
		status, body := rest.Answer(e)
		lines = append(lines, Section(fmt.Sprint("Answer ", status), indented(body)...)...)
	}
	changes := ui.Map(e.Changes, explain.Change)
	return slices.Concat(lines, Section(text.Count(e.Total, "change"), changes...), Rules(e.RuleList()))
}

// Held says what a call that waits would do, and lists its request.
func Held(v *engine.View, c queue.Call) []string {
	if c.Op == queue.OpSweep || c.Op == queue.OpDelete {
		loss, _ := v.WouldRemove(c, LossesShown)
		return slices.Concat(Loss(loss), []string{""}, request(c))
	}
	forecast, _ := explain.Forecast(v, c)
	return append([]string{forecast, ""}, request(c)...)
}

func request(c queue.Call) []string {
	lines := []string{
		labelled("connector", c.Connector), labelled("source", c.Source), labelled("command", script.Format(c)),
	}
	if c.Wire == nil {
		return lines
	}
	if c.Wire.Note != "" {
		lines = append(lines, labelled("debugger", c.Wire.Note))
	}
	return slices.Concat(lines, Section("Request", text.Safe(c.Wire.Method+" "+c.Wire.URL)), indented(c.Wire.Body))
}

func indented(body string) (lines []string) {
	var pretty bytes.Buffer
	if json.Indent(&pretty, []byte(body), "", "  ") == nil {
		body = pretty.String()
	}
	for line := range strings.Lines(body) {
		lines = append(lines, text.Safe(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// Rules gives each rule's code, its evidence and its text.
func Rules(rules []queue.Rule) (lines []string) {
	for _, rule := range rules {
		lines = append(lines, "", ui.Bold.Render(rule.ID)+" "+ui.Dim.Render(rule.Evidence), rule.Text)
	}
	return lines
}

// Finding gives the evidence, the harm, the fix and the innocent reading.
func Finding(f doctor.Finding) []string {
	lines := []string{cmp.Or(f.Evidence, f.Message), ""}
	add := func(heading, sentence string) {
		if sentence != "" {
			lines = append(lines, ui.Bold.Render(heading+":")+" "+sentence)
		}
	}
	calls := ui.Map(f.Calls, func(seq uint64) string { return fmt.Sprint(seq) })
	add("Harm", f.Harm)
	add("Fix", f.Fix)
	add("Innocent reading", f.Innocent)
	add("Items", text.List(ui.Map(f.Items, cloudsearch.DisplayID), f.ItemCount))
	add("Calls", text.List(calls, len(calls)))
	return lines
}

// VerdictInBrief fits the panel at the bottom, and says where the rest is.
func VerdictInBrief(v doctor.Verdict) []string {
	lines := []string{v.Headline()}
	for _, f := range v.Findings {
		lines = append(lines, ui.Bold.Render(f.Name+":")+" "+cmp.Or(f.Evidence, f.Message), "  Fix: "+f.Fix)
	}
	return append(lines, "The Doctor pane also says what could not be judged.")
}

// Verdict says what the doctor examined, and what it could not judge or see.
func Verdict(v doctor.Verdict) []string {
	lines := []string{v.Headline()}
	for _, section := range v.Sections() {
		lines = append(lines, Section(section.Heading, section.Sentences...)...)
	}
	return lines
}
