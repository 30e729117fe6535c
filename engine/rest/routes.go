package rest

import (
	"cmp"
	"net/http"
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

// routes lists every route. A new name also goes into routeNames in package filter.
var routes []*route

// The list is filled here because the batch route, which is in it, also reads it.
func init() {
	routes = []*route{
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
		{pattern: "GET /v1/operations/{rest}", name: RouteOperation, prepare: prepareOperation},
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
		// batch.go
		{pattern: "POST /batch", serve: serveBatch},
		{pattern: "POST /batch/cloudsearch/v1", serve: serveBatch},
		// routes_control.go
		{pattern: "/healthz", serve: serveHealth},
		{pattern: "POST " + controlPath, serve: serveControl},
		{pattern: "GET " + copyPath, serve: serveCopy},
	}
	for _, r := range routes {
		r.compile()
	}
}

// route is one kind of request. It has either prepare or serve.
type route struct {
	// pattern is "METHOD /path", or "/path" for any method. The path may hold {source}, and after that either {id},
	// which is one segment, or {rest}, which is any text.
	pattern string

	// op is the call that the request makes. Without one it is an queue.OpRequest, which changes nothing.
	op queue.Op
	// name is what the journal and the filter word op= call the request. It may be left out if there is an op.
	name string
	// prepare reads the request into x.call, and sets x.answer if there is no op. An error refuses the request:
	// an *queue.Refusal with its code, and any other as INVALID_ARGUMENT.
	prepare func(s *Server, x *exchange) error

	// serve answers a request that is no call. It is not journalled, meets no fault, and cannot be part of a batch.
	serve func(s *Server, r *http.Request) reply

	matcher
}

// matcher is a route's pattern, taken apart. net/http's router will not do: it cleans paths, in which "." and ".."
// may be ids, and its wildcards cannot be followed by a verb such as ":push".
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
	r.op = cmp.Or(r.op, queue.OpRequest)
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
func findRoute(method, path string) (target, *queue.Refusal) {
	for _, r := range routes {
		source, id, ok := r.match(method, path)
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
func rawPath(u *url.URL) string {
	if u.RawPath != "" {
		return u.RawPath
	}
	return u.EscapedPath()
}
