package tui

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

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

func describeRequest(c engine.Call) []string {
	lines := []string{labelled("connector", c.Connector), labelled("source", c.Source), labelled("command", script.Format(c))}
	if c.Wire == nil {
		return lines
	}
	if c.Wire.Note != "" {
		lines = append(lines, labelled("debugger", c.Wire.Note))
	}
	return append(append(lines, "", bold.Render("Request"), text.Safe(c.Wire.Method+" "+c.Wire.URL)), indented(c.Wire.Body)...)
}

func describeCall(e engine.Entry) []string {
	lines := append([]string{explain.Call(e), "", labelled("time", e.At.UTC().Format(time.DateTime))}, describeRequest(e.Call)...)
	if e.Call.Wire != nil {
		status, body := rest.Answer(e)
		lines = append(append(lines, "", bold.Render(fmt.Sprint("Answer ", status))), indented(body)...)
	}
	if e.Total > 0 {
		lines = append(lines, "", bold.Render(text.Count(e.Total, "change")))
	}
	for _, c := range e.Changes {
		lines = append(lines, explain.Change(c))
	}
	return append(lines, describeRules(e.Rules)...)
}

func describeRules(rules engine.Rules) (lines []string) {
	for _, rule := range rules.List() {
		lines = append(lines, "", bold.Render(rule.ID)+" "+dim.Render(rule.Evidence), rule.Text)
	}
	return lines
}

func (m *model) inspectHeld() {
	held, store := m.now.debugger.Held[0], m.world.Engine
	m.do(func(context.Context) (func(), error) {
		var lines []string
		err := store.Look(func(v *engine.View) error {
			forecast, err := explain.Forecast(v, held.Call)
			lines = []string{bold.Render(forecast), ""}
			if op := held.Call.Op; op == engine.OpSweep || op == engine.OpDelete {
				loss, lossErr := v.WouldRemove(held.Call, lossesShown)
				lines, err = append(describeLoss(loss), ""), cmp.Or(err, lossErr)
			}
			return err
		})
		return func() {
			m.overlay = &pager{title: fmt.Sprint("Held request ", held.Number), lines: append(lines, describeRequest(held.Call)...)}
		}, err
	})
}
