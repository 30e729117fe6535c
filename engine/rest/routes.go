package rest

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

const (
	itemsPath      = "/v1/indexing/datasources/{source}/items"
	schemaPath     = "/v1/indexing/datasources/{source}/schema"
	debugItemsPath = "/v1/debug/datasources/{source}/items"
	identitiesPath = "/v1/debug/identitysources/{source}" // here {source} is an identity source
)

// routes lists the requests that are calls; Server.answer has the others. A new name also goes into routeNames in
// package filter.
var routes = compile([]*route{
	// routes_indexing.go
	{pattern: "POST " + itemsPath + "/{id}:push", op: queue.OpPush, prepare: preparePush},
	{pattern: "POST " + itemsPath + "/{id}:index", op: queue.OpIndex, prepare: prepareIndex},
	{pattern: "POST " + itemsPath + ":poll", op: queue.OpPoll, prepare: preparePoll},
	{pattern: "GET " + itemsPath + "/{id}", op: queue.OpGet, prepare: (*Server).resolveID},
	{pattern: "DELETE " + itemsPath + "/{id}", op: queue.OpDelete, prepare: prepareDelete},
	{pattern: "POST " + itemsPath + ":unreserve", op: queue.OpUnreserve, prepare: prepareQueue},
	{pattern: "POST " + itemsPath + ":deleteQueueItems", op: queue.OpSweep, prepare: prepareQueue},
	{pattern: "GET " + itemsPath, name: "list", prepare: prepareList},
	{pattern: "GET " + schemaPath, name: "schema", prepare: prepareGetSchema},
	{pattern: "PUT " + schemaPath, op: queue.OpSchema, prepare: preparePutSchema},
	{pattern: "DELETE " + schemaPath, op: queue.OpSchema, prepare: prepareDeleteSchema},
	{pattern: "GET /v1/operations/{rest}", name: routeOperation, prepare: prepareOperation},
	// routes_uploads.go
	{pattern: "POST " + itemsPath + "/{id}:upload", name: "upload", prepare: prepareStartUpload},
	{pattern: "POST /upload/v1/media/{rest}", name: "upload", prepare: prepareUpload},
	// routes_stats.go
	{pattern: "GET /v1/stats/index/datasources/{source}", name: "stats", prepare: prepareStats},
	{pattern: "GET /v1/stats/index", name: "stats", prepare: prepareStats},
	// routes_search.go
	{pattern: "POST /v1/query/search", name: "search", prepare: prepareSearch},
	// routes_debug.go
	{pattern: "POST " + debugItemsPath + "/{id}:checkAccess", name: "check-access", prepare: prepareCheckAccess},
	{pattern: "POST " + debugItemsPath + ":searchByViewUrl", name: "search-by-url", prepare: prepareSearchByViewURL},
	{pattern: "GET " + debugItemsPath + "/{id}/unmappedids", name: "unmapped", prepare: prepareItemUnmapped},
	{pattern: "GET " + identitiesPath + "/unmappedids", name: "unmapped", prepare: prepareSourceUnmapped},
	{pattern: "GET " + identitiesPath + "/items:forunmappedidentity", name: "unmapped", prepare: prepareItemsOfUnmapped},
	// credentials.go
	{pattern: "POST /token", name: RouteToken, prepare: prepareToken},
})

// route is one kind of request.
type route struct {
	// pattern is "METHOD /path". The path may hold {source}, and after that either {id}, which is one segment, or
	// {rest}, which is any text. net/http's router will not do: it cleans paths, in which "." and ".." may be ids, and
	// its wildcards cannot be followed by a verb such as ":push".
	pattern string
	// op is the call that the request makes. Without one it is a queue.OpRequest, which changes nothing.
	op queue.Op
	// name is what the journal and the filter word op= call the request. It may be left out if there is an op.
	name string
	// prepare reads the request into x.call, and sets x.answer if there is no op. An error refuses the request:
	// a *queue.Refusal with its code, and any other as INVALID_ARGUMENT.
	prepare func(s *Server, x *exchange) error

	// The pattern is prefix, {source}, middle, {id} or {rest}, suffix.
	prefix, middle, suffix    string
	hasSource, hasID, hasRest bool
}

// target is what a request's path names.
type target struct {
	*route
	source string
	id     string // the wire id of an item, or whatever else {id} or {rest} stood for
}

// compile fills in what follows from the routes' definitions.
func compile(routes []*route) []*route {
	for _, r := range routes {
		r.op = cmp.Or(r.op, queue.OpRequest)
		r.name = cmp.Or(r.name, r.op.String())
		var start string
		start, r.suffix, r.hasID = strings.Cut(r.pattern, "{id}")
		start, r.hasRest = strings.CutSuffix(start, "{rest}")
		r.prefix, r.middle, r.hasSource = strings.Cut(start, "{source}")
	}
	return routes
}

// match takes "METHOD /path", and returns the parts as they were sent. The id may still hold a slash.
func (r *route) match(request string) (source, id string, ok bool) {
	rest, hasPrefix := strings.CutPrefix(request, r.prefix)
	if r.hasSource {
		source, _, _ = strings.Cut(rest, "/")
	}
	rest, hasMiddle := strings.CutPrefix(rest[len(source):], r.middle)
	id, hasSuffix := strings.CutSuffix(rest, r.suffix)
	sourceFits := source != "" || !r.hasSource
	idFits := id == "" || r.hasID || r.hasRest
	return source, id, hasPrefix && hasMiddle && hasSuffix && sourceFits && idFits
}

// findRoute returns the target of a request, or why it has none. It returns both if the only mistake is an unescaped
// slash in an id, so that the journal shows which write was lost.
func findRoute(method, path string) (target, *queue.Refusal) {
	request := method + " " + path
	for _, r := range routes {
		source, id, ok := r.match(request)
		if !ok {
			continue
		}
		found := target{r, cloudsearch.DecodePathSegment(source), cloudsearch.DecodePathSegment(id)}
		if r.hasID && strings.Contains(id, "/") {
			const hint = "an item's id is one segment of the path: escape the / in %.200q as %%2F"
			return found, queue.Refusef(queue.NotFound, hint, id)
		}
		return found, nil
	}
	return target{}, noRoute(method, path)
}

// unservedAreas are the parts of Google's API in which a path with no route may well be right.
var unservedAreas = []string{"query", "settings", "debug", "stats", "groups", "identitysources"}

func noRoute(method, path string) *queue.Refusal {
	area, _, _ := strings.Cut(strings.TrimPrefix(path, "/v1/"), "/")
	area, _, _ = strings.Cut(area, ":")
	if slices.Contains(unservedAreas, area) || strings.HasPrefix(path, "/v1:") {
		const message = "indexq does not emulate %.20s %.200s: settings, identity sources and groups are out of scope, " +
			"and so are suggestions and the statistics of queries, users and sessions"
		return queue.Refusef(queue.Unimplemented, message, method, path)
	}
	return queue.Refusef(queue.NotFound, "there is no route for %.20s %.200s", method, path)
}

// rawPath is the path as the client sent it.
func rawPath(u *url.URL) string { return cmp.Or(u.RawPath, u.EscapedPath()) }
