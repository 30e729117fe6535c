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
	"github.com/indexq/indexq/tui/internal/keys"
	"github.com/indexq/indexq/tui/internal/ui"
)

// readers shows which items one person can read, and why for the item under the cursor.
type readers struct {
	itemList
	person       string // "" until one is chosen
	onlyReadable bool
	checks       map[string]check // by id
}

type check struct {
	acl *cloudsearch.ACL
	access.Decision
}

func (p *readers) Click(_, y int) { p.items.Select(y - firstRow) }

func (p *readers) Actions() []keys.Action {
	toggleReadable := toggle(&p.onlyReadable)
	if p.person == "" {
		toggleReadable = p.choosePerson
	}
	return append([]keys.Action{
		keys.On("H", "person", "choose the person whose access is shown", p.choosePerson),
		p.search.action(),
		keys.On("Y", "only readable", "list only what the person can read, or everything again", toggleReadable),
		keys.Open.On("open", p.onItem(func(it queue.Item) {
			c := p.checks[it.ID]
			p.openItem(p.Source, it.ID, slices.Concat(c.why(), describe.Rules(c.Rules().List()))...)
		})).Described("show the whole chain of inheritance, the rules behind it, and the item"),
		p.copyAction(),
		p.filterAction(filter.Items, &p.filter),
		clearFilterAction(&p.filter),
	}, keys.Moves(len(p.items.All), p.items.Move)...)
}

// choosePerson offers the people in the ACLs on screen.
func (p *readers) choosePerson() {
	var people []string
	for _, it := range p.items.All {
		acl := cloudsearch.OrZero(p.checks[it.ID].acl)
		people = append(people, ui.Map(slices.Concat(acl.Readers, acl.DeniedReaders), cloudsearch.Principal.String)...)
	}
	slices.Sort(people)
	people = slices.DeleteFunc(slices.Compact(people), func(name string) bool { return !access.IsPerson(name) })
	const help = "Type an email address, or an external id such as identitysources/ID/users/NAME."
	p.Dialog = dialog.Ask("Person", help, people, func(line string) error { return p.setPerson(strings.TrimSpace(line)) })
}

func (p *readers) setPerson(name string) error {
	if !access.IsPerson(name) {
		return fmt.Errorf("the person must be an email address or an external user id, and %q is neither", name)
	}
	p.person = name
	return nil
}

func (p *readers) keep(read *Workspace) {
	p.items, p.checks, p.revealID = read.readers.items, read.readers.checks, ""
}

func (p *readers) read(s *snapshot) {
	checker, _ := access.NewChecker(s.View)
	p.checks = map[string]check{}
	shown := func(it queue.Item) bool {
		document, _ := s.ReadDocument(it)
		c := check{acl: document.ACL}
		if p.person != "" {
			c.Decision, _ = checker.Check(p.person, it, document)
		}
		if p.onlyReadable && !c.Allowed() {
			return false
		}
		p.checks[it.ID] = c
		return true
	}
	matching := s.only(p.matches, s.items(engine.Scan{Source: p.Source, Order: engine.IDOrder}))
	p.slide(s.only(shown, matching), sameID, tableRows(p.Height-p.reasonHeight()))
}

func (p *readers) reasonHeight() int { return max(3, p.Height*2/5) }

func (p *readers) View() []string {
	reason, height := ui.Box{Title: "Why"}, p.reasonHeight()
	var lines []string
	if it, ok := p.items.Selected(); ok {
		lines = ui.Wrap(p.Width-ui.BoxColumns, p.checks[it.ID].why()...)
	}
	if len(lines) > height-ui.BoxLines {
		reason.TopRight = "enter shows all"
	}
	return append(p.listBox(p.Height-height), reason.Draw(lines, p.Width, height)...)
}

func (p *readers) listBox(height int) []string {
	box, person := ui.Box{Title: "Access to " + text.Safe(p.Source)}, ui.ShortenOne(text.Safe(p.person), p.Width/2)
	empty := "No items. Index one with :index ID readers=ann@example.com"
	switch {
	case p.onlyReadable:
		box.Title, empty = "What "+person+" can read", "Nothing in this data source. Press Y to list every item."
	case p.person != "":
		box.Title = "Access of " + person
	}
	if !p.filter.Empty() {
		box.TopRight, empty = ui.Warning.Render("/"+p.filter.String()), noMatch("item")
	}
	if len(p.items.All) == 0 {
		return box.Notice(p.Width, height, empty)
	}
	width := p.Width - ui.BoxColumns
	cells := func(it queue.Item) []string {
		c := p.checks[it.ID]
		return []string{c.answer(), describe.ID(it.ID), aclSummary(it, c.acl)}
	}
	return box.Draw(p.items.Table(width, cells,
		ui.Column{Title: "can read", Width: 8},
		ui.Column{Title: "id"},
		ui.Column{Title: "ACL", Width: width / 2, DropOrder: 1},
	), p.Width, height)
}

func (c check) why() []string {
	if c.Person == "" {
		return []string{"Press H to choose a person. Each row then says whether that person can read the item, and " +
			"this box says why. Press . to search as a person."}
	}
	return c.Lines()
}

func (c check) answer() string {
	switch {
	case c.Person == "":
		return ui.Dim.Render("·")
	case c.Unknown():
		return ui.Warning.Render("unknown")
	case c.Allowed():
		return ui.Good.Render("yes")
	}
	return ui.Bad.Render("no")
}

func aclSummary(it queue.Item, acl *cloudsearch.ACL) string {
	switch {
	case it.Version == "":
		return ui.Dim.Render("not indexed")
	case acl == nil && it.HasDocument():
		return ui.Warning.Render("never fetched")
	case acl == nil:
		return ui.Dim.Render("none: readable by all")
	}
	parts := ui.Map(acl.Readers, cloudsearch.Principal.String)
	for _, denied := range acl.DeniedReaders {
		parts = append(parts, "not "+denied.String())
	}
	if _, parent, inherits := cloudsearch.SplitName(acl.InheritFrom); inherits {
		parts = slices.Insert(parts, 0, "inherits from "+cloudsearch.DisplayID(parent))
	}
	return cmp.Or(text.Safe(strings.Join(parts, ", ")), ui.Warning.Render("no readers"))
}
