package rest

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// This file finds a request's route. net/http's router cannot: it cleans paths, in which "." and ".." may be ids,
// and its wildcards cannot be followed by a verb such as ":push".

// matcher is a route's pattern, taken apart.
type matcher struct {
	method string // empty for any
	// The path is prefix, {source}, middle, {id} or {rest}, suffix.
	prefix, middle, suffix    string
	hasSource, hasID, hasRest bool
}

// target is what a request's path names.
type target struct {
	*route
	source string
	id     string // the wire id of an item, or whatever else {id} or {rest} stood for
}

// compile fills in what follows from the route's definition.
func (r *route) compile() {
	r.op = cmp.Or(r.op, engine.OpRequest)
	r.name = cmp.Or(r.name, r.op.String())
	path := r.pattern
	if !strings.HasPrefix(path, "/") {
		r.method, path, _ = strings.Cut(path, " ")
	}
	if before, after, found := strings.Cut(path, "{id}"); found {
		path, r.suffix, r.hasID = before, after, true
	}
	if before, after, found := strings.Cut(path, "{rest}"); found {
		path, r.suffix, r.hasRest = before, after, true
	}
	r.prefix, r.middle, r.hasSource = strings.Cut(path, "{source}")
}

// match returns the parts of a path as they were sent. The id may still hold a slash.
func (m *matcher) match(method, path string) (source, id string, ok bool) {
	if m.method != method && m.method != "" {
		return "", "", false
	}
	path, hasPrefix := strings.CutPrefix(path, m.prefix)
	if !hasPrefix {
		return "", "", false
	}
	if m.hasSource {
		source, _, _ = strings.Cut(path, "/")
		path = path[len(source):]
	}
	path, hasMiddle := strings.CutPrefix(path, m.middle)
	id, hasSuffix := strings.CutSuffix(path, m.suffix)
	sourceFits := source != "" || !m.hasSource
	idFits := id == "" || m.hasID || m.hasRest
	return source, id, hasMiddle && hasSuffix && sourceFits && idFits
}

// findRoute returns the target of a request, or why it has none. It returns both if the only mistake is an unescaped
// slash in an id, so that the journal shows which write was lost.
func findRoute(method, path string) (target, *engine.Refusal) {
	for _, r := range routes {
		source, id, ok := r.match(method, path)
		if !ok {
			continue
		}
		found := target{r, cloudsearch.DecodePathSegment(source), cloudsearch.DecodePathSegment(id)}
		if r.hasID && strings.Contains(id, "/") {
			const hint = "an item's id is one segment of the path: escape the / in %.200q as %%2F"
			return found, engine.Refusef(engine.NotFound, hint, id)
		}
		return found, nil
	}
	return target{}, noRoute(method, path)
}

// unservedAreas are the parts of Google's API in which a path with no route may well be right.
var unservedAreas = []string{"query", "settings", "debug", "stats", "groups", "identitysources"}

func noRoute(method, path string) *engine.Refusal {
	area, _, _ := strings.Cut(strings.TrimPrefix(path, "/v1/"), "/")
	area, _, _ = strings.Cut(area, ":")
	if slices.Contains(unservedAreas, area) || strings.HasPrefix(path, "/v1:") {
		const message = "indexq does not emulate %.20s %.200s: settings, identity sources and groups are out of scope, " +
			"and so are suggestions and the statistics of queries, users and sessions"
		return engine.Refusef(engine.Unimplemented, message, method, path)
	}
	return engine.Refusef(engine.NotFound, "there is no route for %.20s %.200s", method, path)
}

// rawPath is the path as the client sent it.
func rawPath(u *url.URL) string {
	if u.RawPath != "" {
		return u.RawPath
	}
	return u.EscapedPath()
}
