package tui

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/sim/script"
)

// A reference page ends in tables that are made from the code. This package sees all of it.
const generatedFrom = "<!-- What follows is generated: go test ./tui -rewrite -->\n"

type page struct{ strings.Builder }

func (p *page) table(heading string, columns ...string) {
	fmt.Fprintf(p, "\n## %s\n\n| %s |\n|%s\n", heading, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func (p *page) row(code string, cells ...string) {
	fmt.Fprintf(p, "| `%s` | %s |\n", strings.ReplaceAll(code, "|", `\|`), strings.Join(cells, " | "))
}

func TestReferencePagesMatchTheCode(t *testing.T) {
	for name, write := range map[string]func(*page){"keys": keysPage, "commands": commandsPage, "rules": rulesPage, "findings": findingsPage} {
		path := "../docs/" + name + ".md"
		content, err := os.ReadFile(path)
		must(t, err)
		written, _, _ := strings.Cut(string(content), generatedFrom)
		var p page
		write(&p)
		golden(t, path, written+generatedFrom+p.String())
	}
}

func keysPage(p *page) {
	for _, group := range keyGroups() {
		p.table(group.name, "Key", "Does")
		for _, b := range group.bindings {
			p.row(b.label(), b.help)
		}
	}
}

func commandsPage(p *page) {
	group := ""
	for _, v := range script.Verbs() {
		if v.Group != group {
			group = v.Group
			p.table(group, "Command", "Does")
		}
		p.row(v.Usage(), v.Help)
	}
	for _, subject := range []filter.Subject{filter.Items, filter.Calls} {
		p.table(map[filter.Subject]string{filter.Items: "Filter words for items", filter.Calls: "Filter words for calls"}[subject], "Word", "Selects what")
		for _, term := range filter.Terms(subject) {
			p.row(strings.TrimSuffix(term.Name+"="+term.Value, "="), strings.ReplaceAll(term.Help, "*", "`*`"))
		}
	}
}

func rulesPage(p *page) {
	headings := map[string]string{"P1": "Push", "L1": "Poll and reservations", "I1": "Index", "D1": "Delete"}
	for _, rule := range engine.AllRules.List() {
		if heading := headings[rule.ID]; heading != "" {
			p.table(heading, "Id", "Rule", "Evidence")
		}
		p.row(rule.ID, rule.Text, rule.Evidence)
	}
}

func findingsPage(p *page) {
	p.table("The mistakes", "Name", "Severity", "What the doctor sees", "Fix")
	for _, m := range doctor.Mistakes() {
		d := m.Describe()
		if d.Innocent != "" {
			d.Sign += " Harmless if " + d.Innocent + "."
		}
		p.row(d.Name, d.Severity(), d.Sign, d.Fix)
	}
}
