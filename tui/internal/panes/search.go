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
	"github.com/indexq/indexq/tui/internal/jobs"
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// searchResults lies over the Access pane, from when a search has run until esc. A search reads every document, so
// it runs only when the user asks.
type searchResults struct {
	base
	shown bool
	query search.Query
	asOf  uint64 // the newest call that the search saw
	found search.Results
	hits  ui.Rows[search.Hit]
}

func (p *searchResults) explanation() describe.Explanation {
	hit, ok := p.hits.Selected()
	if !ok {
		return describe.Tell("Search", "A search finds only the documents that the person can read. Its ranking and its "+
			"analysis of language are indexq's own, not Google's.")
	}
	return describe.Tell(describe.ID(hit.Item.ID), "In the data source "+hit.Item.Source+". "+hit.URL,
		strings.Join(strings.Fields(hit.Snippet.Snippet), " ")).Pin()
}

func (p *searchResults) VisibleIDs() []string { return p.readers.VisibleIDs() }

func (p *searchResults) Click(_, y int) { p.hits.Select(y-firstRow, tableRows(p.Height)) }

func (p *searchResults) Actions() []keys.Action {
	onHit := func(act func(search.Hit)) func() { return onSelected(p.Workspace, "result", p.hits.Selected, act) }
	return append([]keys.Action{
		p.action(),
		keys.Clear.On("list", toggle(&p.shown)),
		keys.Open.On("open", onHit(func(hit search.Hit) { p.openItem(hit.Item.Source, hit.Item.ID) })),
		keys.Copy.On("copy", onHit(func(hit search.Hit) { p.copyID(hit.Item.ID) })).Described("copy the item's id"),
	}, p.explainedMoves(tableRows(p.Height), p.hits.Move)...)
}

func (p *searchResults) action() keys.Action {
	const hitsKept = 500
	query := search.Query{Text: p.query.Text, Person: p.readers.person, Limit: hitsKept}
	return keys.Ask.On("search", func() {
		p.Dialog = &dialog.Form{
			Title:  "Search",
			Fields: []dialog.Field{dialog.Text("words", &query.Text), dialog.Text("as the person", &query.Person)},
			Submit: func() error { return p.run(query) },
		}
	}).Described("search as a person; esc returns to the list")
}

func (p *searchResults) run(query search.Query) error {
	if err := p.readers.setPerson(query.Person); err != nil {
		return err
	}
	p.look(jobs.Long, p.RewoundTo, func(ctx context.Context, v *engine.View) (func(), error) {
		found, err := search.Run(ctx, v, query)
		asOf := v.Seq
		return func() {
			p.shown, p.query, p.asOf, p.found = true, query, asOf, found
			p.hits = ui.Rows[search.Hit]{All: found.Hits}
			p.Panel.Clear()
		}, err
	})
	return nil
}

func (p *searchResults) View() []string {
	box := ui.Box{
		Title:       text.Word(p.query.Text) + " as " + text.Safe(p.query.Person),
		TopRight:    text.Count(p.found.Total, "result"),
		BottomRight: p.outdatedNote(p.asOf),
	}
	if p.found.Total > len(p.hits.All) {
		box.TopRight = "the first " + text.Number(len(p.hits.All)) + " of " + box.TopRight
	}
	empty := "No document that this person can read has all of these words. Press esc for what the person can read, " +
		"or . to search again."
	if unknown := p.found.Unknown; unknown > 0 {
		box.TopRight += ", " + text.Count(unknown, "item") + " with unknown access"
		empty = "Nothing was found, but " + access.DescribeUnknown(unknown) + "."
	}
	if p.found.Total == 0 {
		return box.Notice(p.Width, p.Height, empty)
	}
	width := p.Width - ui.BoxColumns
	cells := func(hit search.Hit) []string { return []string{describe.ID(hit.Item.ID), text.Safe(hit.Title)} }
	return box.Draw(p.hits.Visible(tableRows(p.Height)).Table(width, cells,
		ui.Column{Title: "id"},
		ui.Column{Title: "title", Width: width / 2},
	), p.Width, p.Height)
}
