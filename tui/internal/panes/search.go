package panes

import (
	"context"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/search"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// searchResults shows what one search found. A search reads every document, so it runs only when the user asks.
type searchResults struct {
	query   search.Query
	shown   bool
	asOf    uint64 // the newest call that the search saw
	total   int
	unknown int // items whose ACL the store lacks
	hits    pane.Rows[search.Hit]
}

const hitsKept = 500

func (p *searchResults) explain() pane.Explanation {
	hit, ok := p.hits.Selected()
	if !ok {
		return pane.Tell("Search", "A search finds only the documents that the person can read. Its ranking and its "+
			"analysis of language are indexq's own, not Google's.")
	}
	explanation := pane.Tell(describe.ID(hit.Item.ID), "In the data source "+hit.Item.Source+". "+hit.URL,
		strings.Join(strings.Fields(hit.Snippet.Snippet), " "))
	explanation.Pinned = true
	return explanation
}

func (p *searchResults) actions(c pane.Context) []pane.Action {
	open := onSelected("result", p.hits.Selected, func(hit search.Hit) pane.Msg {
		return openItem(c, hit.Item.Source, hit.Item.ID)
	})
	return append([]pane.Action{
		pane.On(pane.ClearKey, "list", toggle(&p.shown)),
		pane.On(pane.OpenKey, "open", open),
		pane.On(pane.CopyKey, "copy", onSelected("result", p.hits.Selected, func(hit search.Hit) pane.Msg {
			return copyID(hit.Item.ID)
		})).Described("copy the item's id"),
	}, pane.Navigation(tableRows(c.Height), p.hits.Move)...)
}

func (p *searchResults) form(c pane.Context, person string) *dialog.Form {
	query := p.query
	query.Person = person
	return dialog.NewForm("Search", func() (pane.Msg, error) { return p.run(c, query), checkPerson(query.Person) },
		dialog.Text("words", &query.Text),
		dialog.Text("as the person", &query.Person),
	)
}

func (p *searchResults) run(c pane.Context, query search.Query) pane.LongJob {
	query.Limit = hitsKept
	return pane.LongJob(c.Look(func(ctx context.Context, v *engine.View) (pane.Msg, error) {
		results, err := search.Run(ctx, v, query)
		found := searchResults{query: query, shown: true, asOf: v.Seq, total: results.Total, unknown: results.Unknown}
		found.hits.All = results.Hits
		return pane.Apply(func() pane.Msg {
			*p = found
			return pane.Batch{pane.ClearExplanation{}, pane.PersonChosen(query.Person)}
		}), err
	}))
}

func (p *searchResults) view(c pane.Context) []string {
	box := ui.Box{
		Title:       text.Word(p.query.Text) + " as " + text.Safe(p.query.Person),
		TopRight:    text.Count(p.total, "result"),
		BottomRight: outdatedNote(c, p.asOf),
	}
	if p.total > len(p.hits.All) {
		box.TopRight = "the first " + text.Number(len(p.hits.All)) + " of " + box.TopRight
	}
	if p.unknown > 0 {
		box.TopRight += ", " + text.Count(p.unknown, "item") + " with unknown access"
	}
	if p.total == 0 && p.unknown > 0 {
		return box.DrawText(c.Width, c.Height, "", " Nothing was found, but "+access.DescribeUnknown(p.unknown)+".")
	}
	if p.total == 0 {
		return box.DrawText(c.Width, c.Height, "",
			" No document that this person can read has all of these words. Press esc for what the person "+
				"can read, or . to search again.")
	}
	hits, cursor := p.hits.Visible(tableRows(c.Height))
	width := c.Width - ui.BoxColumns
	table, ids := ui.NewTable(width, mapped(hits, func(hit search.Hit) string { return describe.ID(hit.Item.ID) }),
		ui.Column{Title: "id"},
		ui.Column{Title: "title", Width: width / 2},
	)
	lines := []string{table.Heading()}
	for i, hit := range hits {
		lines = append(lines, table.Row(i == cursor, ids[i], text.Safe(hit.Title)))
	}
	return box.Draw(lines, c.Width, c.Height)
}
