package panes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/tui/internal/describe"
	"github.com/indexq/indexq/tui/internal/dialog"
	"github.com/indexq/indexq/tui/internal/pane"
	"github.com/indexq/indexq/tui/internal/ui"
)

// readers shows which items one person can read, and why for the item under the cursor.
type readers struct {
	person       string // "" until one is chosen
	onlyReadable bool
	filter       filter.Filter
	items        pane.Window[checkedItem]
	revealID     string
	// search takes the place of the list from when it has run until esc.
	search searchResults
}

type checkedItem struct {
	queue.Item
	acl      *cloudsearch.ACL
	decision access.Decision
}

var (
	personKey       = pane.Key("choose the person whose access is shown", "H")
	onlyReadableKey = pane.Key("list only what the person can read, or everything again", "Y")
)

// Available implements pane.Optional.
func (p *readers) Available(c pane.Context) bool { return len(c.Now.Labels) > 0 }

func (p *readers) Explain(pane.Context) pane.Explanation {
	if p.search.shown {
		return p.search.explain()
	}
	return pane.NoExplanation
}

func (p *readers) Update(c pane.Context, event pane.Event) pane.Msg {
	switch event := event.(type) {
	case pane.PersonChosen:
		p.person = string(event)
	case pane.RevealItem:
		p.revealID = event.ID
	case pane.SourceChanged:
		*p = readers{person: p.person}
	case pane.ReadingAbandoned:
		p.filter, p.onlyReadable = filter.Filter{}, false
	case pane.Click:
		if p.search.shown {
			p.search.hits.Click(event.Y-firstRow, tableRows(c.Height))
		} else {
			p.items.Select(event.Y - firstRow)
		}
	}
	return nil
}

func (p *readers) Actions(c pane.Context) []pane.Action {
	search := pane.On(pane.RunKey, "search", func() pane.Msg { return p.search.form(c, p.person) }).
		Described("search as a person; esc returns to the list")
	if p.search.shown {
		return append([]pane.Action{search}, p.search.actions(c)...)
	}
	onItem := func(act func(checkedItem) pane.Msg) func() pane.Msg {
		return onSelected("item", p.items.Selected, act)
	}
	choosePerson := func() pane.Msg { return personPrompt(p.namedPeople()) }
	toggleReadable := toggle(&p.onlyReadable)
	if p.person == "" {
		toggleReadable = choosePerson
	}
	return append([]pane.Action{
		pane.On(personKey, "person", choosePerson),
		search,
		pane.On(onlyReadableKey, "only readable", toggleReadable),
		pane.On(pane.OpenKey, "open", onItem(func(it checkedItem) pane.Msg {
			return openItem(c, c.Source, it.ID, slices.Concat(p.why(it), describe.Rules(it.decision.Rules().List()))...)
		})).Described("show the whole chain of inheritance, the rules behind it, and the item"),
		pane.On(pane.CopyKey, "", onItem(func(it checkedItem) pane.Msg { return copyID(it.ID) })).
			Described("copy the item's id"),
		filterAction(c, filter.Items, &p.filter),
		clearFilterAction(&p.filter),
	}, pane.Navigation(len(p.items.Rows), p.items.Move)...)
}

// VisibleIDs implements pane.IDLister.
func (p *readers) VisibleIDs() []string {
	return mapped(p.items.Rows, func(it checkedItem) string { return it.ID })
}

// namedPeople lists the people in the ACLs on screen.
func (p *readers) namedPeople() (people []string) {
	for _, it := range p.items.Rows {
		acl := cloudsearch.OrZero(it.acl)
		people = append(people, mapped(slices.Concat(acl.Readers, acl.DeniedReaders), cloudsearch.Principal.String)...)
	}
	slices.Sort(people)
	return slices.DeleteFunc(slices.Compact(people), func(name string) bool { return !access.IsPerson(name) })
}

func personPrompt(offered []string) *dialog.Prompt {
	return dialog.NewPrompt(dialog.Question{
		Sign:     ">",
		Title:    "Person",
		Help:     "Type an email address, or an external id such as identitysources/ID/users/NAME.",
		Complete: dialog.CompleteFrom(offered),
		Accept: func(line string) (pane.Msg, error) {
			person := strings.TrimSpace(line)
			return pane.PersonChosen(person), checkPerson(person)
		},
	})
}

func checkPerson(name string) error {
	if !access.IsPerson(name) {
		return fmt.Errorf("the person must be an email address or an external user id, and %q is neither", name)
	}
	return nil
}

func (p *readers) Read(c pane.Context) pane.Reading {
	next := *p
	return func(s *pane.Snapshot) (pane.Apply, error) {
		err := next.read(s, tableRows(c.Height-reasonHeight(c)))
		return func() pane.Msg {
			next.search = p.search
			*p = next
			return nil
		}, err
	}
}

func (p *readers) read(s *pane.Snapshot, rows int) error {
	checker, err := access.NewChecker(s.View)
	if err != nil {
		return err
	}
	anchor := p.items.Anchor()
	if p.revealID != "" {
		p.items.Select(slices.Index(p.VisibleIDs(), p.revealID))
		anchor = &checkedItem{Item: queue.Item{ID: p.revealID}}
		p.revealID = ""
	}
	return p.items.Slide(pane.List[checkedItem]{
		Same: func(a, b checkedItem) bool { return a.ID == b.ID },
		Scan: func(from *checkedItem, backward bool, visit func(checkedItem) bool) error {
			scan := engine.Scan{Source: s.Source, Order: engine.IDOrder, Backward: backward}
			if from != nil {
				scan.From = &from.Item
			}
			return p.scan(s, checker, scan, visit)
		},
	}, anchor, rows)
}

func (p *readers) scan(s *pane.Snapshot, c *access.Checker, scan engine.Scan, visit func(checkedItem) bool) error {
	var checkErr error
	err := s.Each(scan, func(it queue.Item) bool {
		if !p.filter.Item(it, s.Now) {
			return s.Skip()
		}
		var checked checkedItem
		checked, checkErr = p.check(s, c, it)
		if checkErr == nil && p.onlyReadable && !checked.decision.Allowed() {
			return s.Skip()
		}
		return checkErr == nil && visit(checked)
	})
	return cmp.Or(err, checkErr)
}

func (p *readers) check(s *pane.Snapshot, checker *access.Checker, it queue.Item) (checkedItem, error) {
	document, err := s.ReadDocument(it)
	if err != nil {
		return checkedItem{}, err
	}
	checked := checkedItem{Item: it, acl: document.ACL}
	if p.person != "" {
		checked.decision, err = checker.Check(p.person, it, document)
	}
	return checked, err
}

func reasonHeight(c pane.Context) int { return max(3, c.Height*2/5) }

func (p *readers) View(c pane.Context) []string {
	if p.search.shown {
		return p.search.view(c)
	}
	reason := ui.Box{Title: "Why"}
	var lines []string
	if it, ok := p.items.Selected(); ok {
		lines = ui.Wrap(c.Width-ui.BoxColumns, p.why(it)...)
	}
	if len(lines) > reasonHeight(c)-ui.BoxLines {
		reason.TopRight = "enter shows all"
	}
	return append(p.listBox(c, c.Height-reasonHeight(c)), reason.Draw(lines, c.Width, reasonHeight(c))...)
}

func (p *readers) why(it checkedItem) []string {
	if it.decision.Person == "" {
		return []string{"Press H to choose a person. Each row then says whether that person can read the item, and " +
			"this box says why. Press . to search as a person."}
	}
	return it.decision.Lines()
}

func (p *readers) listBox(c pane.Context, height int) []string {
	box, person := ui.Box{Title: "Access to " + text.Safe(c.Source)}, ui.ShortenOne(text.Safe(p.person), c.Width/2)
	switch {
	case p.onlyReadable:
		box.Title = "What " + person + " can read"
	case p.person != "":
		box.Title = "Access of " + person
	}
	if !p.filter.Empty() {
		box.TopRight = ui.Warning.Render("/" + p.filter.String())
	}
	switch {
	case len(p.items.Rows) > 0:
		return box.Draw(p.rows(c.Width-ui.BoxColumns), c.Width, height)
	case !p.filter.Empty():
		return box.DrawText(c.Width, height, "", " No item matches. Press esc to clear the filter.")
	case p.onlyReadable:
		return box.DrawText(c.Width, height, "", " Nothing in this data source. Press Y to list every item.")
	}
	return box.DrawText(c.Width, height, "", " No items. Index one with :index ID readers=ann@example.com")
}

func (p *readers) rows(width int) []string {
	table, ids := ui.NewTable(width, mapped(p.VisibleIDs(), describe.ID),
		ui.Column{Title: "can read", Width: 8},
		ui.Column{Title: "id"},
		ui.Column{Title: "ACL", Width: width / 2, DropOrder: 1},
	)
	lines := []string{table.Heading()}
	for i, it := range p.items.Rows {
		lines = append(lines, table.Row(i == p.items.Cursor, it.answer(), ids[i], it.aclSummary()))
	}
	return lines
}

func (it checkedItem) answer() string {
	switch {
	case it.decision.Person == "":
		return ui.Dim.Render("·")
	case it.decision.Unknown():
		return ui.Warning.Render("unknown")
	case it.decision.Allowed():
		return ui.Good.Render("yes")
	}
	return ui.Bad.Render("no")
}

func (it checkedItem) aclSummary() string {
	switch {
	case it.Version == "":
		return ui.Dim.Render("not indexed")
	case it.acl == nil && it.HasDocument():
		return ui.Warning.Render("never fetched")
	case it.acl == nil:
		return ui.Dim.Render("none: readable by all")
	}
	parts := mapped(it.acl.Readers, cloudsearch.Principal.String)
	for _, denied := range it.acl.DeniedReaders {
		parts = append(parts, "not "+denied.String())
	}
	if _, parent, inherits := cloudsearch.SplitName(it.acl.InheritFrom); inherits {
		parts = slices.Insert(parts, 0, "inherits from "+cloudsearch.DisplayID(parent))
	}
	if len(parts) == 0 {
		return ui.Warning.Render("no readers")
	}
	return text.Safe(strings.Join(parts, ", "))
}
