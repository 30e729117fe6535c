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
func Run(ctx context.Context, v *engine.View, q Query) (Results, error) {
	s, err := newSearcher(v, q)
	if err != nil {
		return Results{}, err
	}
	for _, source := range v.Sources() {
		inScope := func(scope Scope) bool { return scope.Source == source }
		if len(q.Scopes) > 0 && !slices.ContainsFunc(q.Scopes, inScope) {
			continue
		}
		if err := v.EachDocument(ctx, source, "", s.consider); err != nil {
			return Results{}, err
		}
	}
	slices.SortFunc(s.matches, compareMatches)
	results := Results{Total: len(s.matches), Unknown: s.unknown}
	page := s.matches[min(max(q.Start, 0), len(s.matches)):]
	for _, m := range page[:min(max(q.Limit, 0), len(page))] {
		hit, err := s.hit(m.key)
		if err != nil {
			return Results{}, err
		}
		results.Hits = append(results.Hits, hit)
	}
	return results, nil
}

type searcher struct {
	view    *engine.View
	query   Query
	terms   terms
	checker *access.Checker
	schemas map[string]*cloudsearch.Schema // by data source
	matches []match
	unknown int
}

type match struct {
	key     queue.ItemKey
	name    string
	inTitle bool
}

func compareMatches(a, b match) int {
	switch {
	case a.inTitle == b.inTitle:
		return cmp.Compare(a.name, b.name)
	case a.inTitle:
		return -1
	}
	return 1
}

func newSearcher(v *engine.View, q Query) (*searcher, error) {
	checker, err := access.NewChecker(v)
	if err != nil {
		return nil, err
	}
	s := &searcher{view: v, query: q, checker: checker, schemas: map[string]*cloudsearch.Schema{}}
	err = v.EachNamed(queue.NamedSchema, func(key queue.NamedKey, stored string) {
		s.schemas[key.Scope] = cloudsearch.ReadSchema(stored)
	})
	s.terms = parseTerms(q.Text, operatorsOf(s.schemas))
	return s, err
}

func (s *searcher) consider(it queue.Item, document *cloudsearch.Document) (more bool, err error) {
	metadata := cloudsearch.OrZero(document.Metadata)
	if Skipped(it) != "" {
		return true, nil
	}
	decision, err := s.checker.Check(s.query.Person, it, document)
	if decision.Unknown() {
		s.unknown++
	}
	if !decision.Allowed() {
		return true, err
	}
	if seen := s.searchable(it, document); s.covers(it.Source, seen) && s.terms.match(seen) {
		s.matches = append(s.matches, match{
			key:     it.Key(),
			name:    cloudsearch.ItemName(it.Source, it.ID),
			inTitle: s.terms.firstWordIn(metadata.Title) >= 0,
		})
	}
	return true, err
}

func (s *searcher) covers(source string, document searchable) bool {
	return len(s.query.Scopes) == 0 || slices.ContainsFunc(s.query.Scopes, func(scope Scope) bool {
		typeFits := scope.ObjectType == "" || scope.ObjectType == document.objectType
		return scope.Source == source && typeFits && document.passes(cloudsearch.OrZero(scope.Filter))
	})
}

func (s *searcher) definitionsOf(it queue.Item, document *cloudsearch.Document) []cloudsearch.PropertyDefinition {
	object := s.schemas[it.Source].Object(cloudsearch.OrZero(document.Metadata).ObjectType)
	return cloudsearch.OrZero(object).Properties
}

func (s *searcher) searchable(it queue.Item, document *cloudsearch.Document) searchable {
	return searchableOf(document, s.definitionsOf(it, document))
}

func (s *searcher) hit(key queue.ItemKey) (Hit, error) {
	it, err := s.view.Item(key.Source, key.ID)
	if err != nil {
		return Hit{}, err
	}
	document, err := s.view.ReadDocument(it)
	if err != nil {
		return Hit{}, err
	}
	metadata := cloudsearch.OrZero(document.Metadata)
	texts := append(s.searchable(it, document).texts, cloudsearch.DisplayID(it.ID))
	return Hit{Item: it, SearchResult: cloudsearch.SearchResult{
		Title:   metadata.Title,
		URL:     metadata.SourceRepositoryURL,
		Snippet: s.terms.snippet(texts),
		Metadata: cloudsearch.ResultMetadata{
			Source:     cloudsearch.Source{Name: "datasources/" + it.Source},
			MimeType:   metadata.MimeType,
			ObjectType: metadata.ObjectType,
			CreateTime: metadata.CreateTime,
			UpdateTime: metadata.UpdateTime,
			Fields:     returnableFields(document, s.definitionsOf(it, document)),
		},
	}}, nil
}

func returnableFields(d *cloudsearch.Document, definitions []cloudsearch.PropertyDefinition) []cloudsearch.Property {
	var fields []cloudsearch.Property
	for _, property := range d.Properties() {
		if cloudsearch.OrZero(cloudsearch.FindProperty(definitions, property.Name)).IsReturnable {
			fields = append(fields, property)
		}
	}
	return fields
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
