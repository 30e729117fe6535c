package tui

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/workbench"
)

// A reference page ends in tables that are made from the code. This package sees all of it.
const generatedFrom = "<!-- What follows is generated: go test ./tui -rewrite -->\n"

type page struct{ strings.Builder }

func (p *page) table(heading string, columns ...string) {
	fmt.Fprintf(p, "\n## %s\n\n| %s |\n", heading, strings.Join(columns, " | "))
	fmt.Fprintf(p, "|%s\n", strings.Repeat("---|", len(columns)))
}

func (p *page) row(code string, cells ...string) {
	fmt.Fprintf(p, "| `%s` | %s |\n", strings.ReplaceAll(code, "|", `\|`), strings.Join(cells, " | "))
}

var rewrite = flag.Bool("rewrite", false, "write the generated docs instead of checking them")

func TestReferencePagesMatchTheCode(t *testing.T) {
	cases := []struct {
		name  string
		write func(*page)
	}{
		{"keys", keysPage},
		{"commands", commandsPage},
		{"rules", rulesPage},
		{"findings", findingsPage},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			path := "../docs/" + c.name + ".md"
			got, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			written, _, _ := strings.Cut(string(got), generatedFrom)
			var p page
			c.write(&p)
			want := written + generatedFrom + p.String()
			if *rewrite {
				err = os.WriteFile(path, []byte(want), 0o644)
			} else if string(got) != want {
				t.Errorf("%s is out of date; see how with go test ./tui -rewrite and git diff", path)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func keysPage(p *page) {
	for _, group := range workbench.KeyGroups() {
		p.table(group.Name, "Key", "Does")
		for _, action := range group.Actions {
			p.row(action.Label(), action.Help)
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
		p.row(strings.TrimSpace(v.Name+" "+v.Arguments), v.Help)
	}
	subjects := map[filter.Subject]string{filter.Items: "items", filter.Calls: "calls"}
	for _, subject := range []filter.Subject{filter.Items, filter.Calls} {
		p.table("Filter words for "+subjects[subject], "Word", "Selects what")
		for _, term := range filter.Terms(subject) {
			p.row(strings.TrimSuffix(term.Name+"="+term.Value, "="), strings.ReplaceAll(term.Help, "*", "`*`"))
		}
	}
}

func rulesPage(p *page) {
	headings := map[string]string{
		"P1": "Push",
		"L1": "Poll and reservations",
		"I1": "Index",
		"D1": "Delete",
		"M1": "Documents",
		"A1": "Access",
		"S1": "Schemas",
		"Q1": "Search, debugging and statistics",
	}
	for _, rule := range append(queue.AllRules.List(), queue.AllDocumentRules.List()...) {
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
		p.row(m.String(), d.Severity(), d.Sign, d.Fix)
	}
}
