// Package search finds documents as a person would see them (rules Q2 and Q3). It is meant for tests and demos: its
// ranking and its analysis of language are not Google's.
//
// There is no index. Each search reads the documents of a view, so the calls of the queue pay nothing for it.
package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// Query is a search.
type Query struct {
	Person string // an address or an external user id
	// Text holds words and OPERATOR:VALUE terms, all of which must match. Text without any, such as "*", matches all.
	Text string
	// Scopes limit the search to the items that one of them covers. With none, it covers every data source.
	Scopes []Scope
	// Start is how many results to skip, and Limit the most to return.
	Start, Limit int
}

// Scope is a data source, or those of its items that have one object type and pass a filter.
type Scope struct {
	Source     string
	ObjectType string              // "" for any
	Filter     *cloudsearch.Filter // nil for none
}

// Results are a page of what a search found.
type Results struct {
	Hits  []Hit
	Total int // on all pages
	// Unknown is how many items of the data sources could not be judged, because the store lacks an ACL.
	Unknown int
}

// Hit is an item that was found. The text in it is users' text: make it safe before printing it.
type Hit struct {
	Item queue.Item
	cloudsearch.SearchResult
}

// Run searches a view. Items that match in their title come first, and the rest of the order is by name.
func Run(ctx context.Context, v *engine.View, q Query) (results Results, err error) {
	schemas := schemas{}
	_ = v.EachNamed(queue.NamedSchema, func(key queue.NamedKey, stored string) { // NewChecker returns the view's error
		schemas[key.Scope] = cloudsearch.ReadSchema(stored)
	})
	checker, err := access.NewChecker(v)
	terms := parseTerms(q.Text, schemas.operators())
	var matches []match
	consider := func(it queue.Item, document *cloudsearch.Document) {
		if seen := schemas.searchable(it, document); q.covers(it.Source, seen) && terms.match(seen) {
			m := match{key: it.Key(), name: cloudsearch.ItemName(it.Source, it.ID)}
			if terms.firstWordIn(seen.Title) < 0 {
				m.rank = 1
			}
			matches = append(matches, m)
		}
	}
	isSkipped := func(it queue.Item) bool { return Skipped(it) != "" }
	for _, source := range v.Sources() {
		inScope := func(scope Scope) bool { return scope.Source == source }
		if err == nil && (len(q.Scopes) == 0 || slices.ContainsFunc(q.Scopes, inScope)) {
			var unknown int
			unknown, err = checker.EachReadable(ctx, q.Person, source, isSkipped, consider)
			results.Unknown += unknown
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.name, b.name)) })
	results.Total = len(matches)
	page := matches[min(max(q.Start, 0), len(matches)):]
	for _, m := range page[:min(max(q.Limit, 0), len(page))] {
		it, _ := v.Item(m.key.Source, m.key.ID)
		document, _ := v.ReadDocument(it)
		results.Hits = append(results.Hits, schemas.searchable(it, document).hit(it, terms))
	}
	if err := cmp.Or(err, v.Err()); err != nil {
		return Results{}, err
	}
	return results, nil
}

// match is what is kept of each item until the page is known.
type match struct {
	key  queue.ItemKey
	name string
	rank int // 0 for a match in the title
}

func (q Query) covers(source string, document searchable) bool {
	return len(q.Scopes) == 0 || slices.ContainsFunc(q.Scopes, func(scope Scope) bool {
		typeFits := scope.ObjectType == "" || scope.ObjectType == document.ObjectType
		return scope.Source == source && typeFits && document.passes(cloudsearch.OrZero(scope.Filter))
	})
}

func (s searchable) hit(it queue.Item, t terms) Hit {
	return Hit{Item: it, SearchResult: cloudsearch.SearchResult{
		Title:   s.Title,
		URL:     s.SourceRepositoryURL,
		Snippet: t.snippet(append(s.texts, cloudsearch.DisplayID(it.ID))),
		Metadata: cloudsearch.ResultMetadata{
			Source:     cloudsearch.Source{Name: "datasources/" + it.Source},
			MimeType:   s.MimeType,
			ObjectType: s.ObjectType,
			CreateTime: s.CreateTime,
			UpdateTime: s.UpdateTime,
			Fields:     s.returnable,
		},
	}}
}

// Skipped says why no search finds an indexed item, whoever may read it (rules M1 and M8), or returns "".
func Skipped(it queue.Item) string {
	switch {
	case it.ItemType == queue.VirtualContainerItem:
		return "it is a virtual container"
	case it.ProcessingError != "":
		return "its processing failed"
	}
	return ""
}

// WhyHidden says, in a sentence that is safe to print, what hides an item's document from every search, apart from
// its readers. It returns "" if nothing does, or if the item has no document.
func WhyHidden(v *engine.View, it queue.Item) (string, queue.DocumentRules, error) {
	if !it.Exists() || it.Digest.Document == 0 {
		return "", 0, nil
	}
	checker, err := access.NewChecker(v)
	if err != nil {
		return "", 0, err
	}
	decision := access.Decision{Item: it.Key()}
	decision.Obstacle, decision.Missing, err = checker.FindObstacle(it)
	const start = "No search finds it"
	switch {
	case decision.Obstacle != access.NoObstacle && !decision.Unknown():
		return start + decision.Reason() + ".", decision.Rules(), err
	case it.ProcessingError != "":
		return start + ": " + Skipped(it) + " (" + text.Safe(it.ProcessingError) + ").", queue.M8, err
	case Skipped(it) != "":
		return start + ": " + Skipped(it) + ".", queue.M1, err
	}
	return "", 0, err
}
