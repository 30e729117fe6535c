package rest

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
)

// route is where a request goes.
type route struct {
	endpoint
	source string
	id     string // of an item, an operation or an upload
}

// endpoint turns a request into its call.
type endpoint struct {
	op      engine.Op
	prepare func(*Server, *exchange) error
}

// The endpoints below /v1/indexing/datasources/S/, where * is an item's id.
var indexing = map[string]endpoint{
	"POST items/*:push":           {engine.OpPush, (*Server).push},
	"POST items/*:index":          {engine.OpIndex, (*Server).index},
	"POST items/*:upload":         {engine.OpRequest, (*Server).startUpload},
	"GET items/*":                 {engine.OpGet, (*Server).get},
	"DELETE items/*":              {engine.OpDelete, (*Server).delete},
	"GET items":                   {engine.OpRequest, (*Server).list},
	"POST items:poll":             {engine.OpPoll, (*Server).poll},
	"POST items:unreserve":        {engine.OpUnreserve, (*Server).onQueue},
	"POST items:deleteQueueItems": {engine.OpSweep, (*Server).onQueue},
	"GET schema":                  {engine.OpRequest, (*Server).getSchema},
	"PUT schema":                  {engine.OpCheckpoint, (*Server).putSchema},
	"DELETE schema":               {engine.OpCheckpoint, (*Server).deleteSchema},
}

// rawPath is the path as the client sent it. net/http's router would clean it.
func rawPath(u *url.URL) string { return cmp.Or(u.RawPath, u.EscapedPath()) }

// decodeSegment decodes once, and leaves an escaped slash escaped.
func decodeSegment(segment string) string {
	kept := strings.ReplaceAll(strings.ReplaceAll(segment, "%2F", "%252F"), "%2f", "%252f")
	decoded, err := url.PathUnescape(kept)
	if err != nil {
		return segment
	}
	return decoded
}

func findRoute(method, path string) (route, *engine.Refusal) {
	if rest, ok := strings.CutPrefix(path, "/v1/indexing/datasources/"); ok {
		return indexingRoute(method, rest)
	}
	request := func(prepare func(*Server, *exchange) error) endpoint { return endpoint{engine.OpRequest, prepare} }
	if id, ok := strings.CutPrefix(path, "/v1/operations/"); ok && method == http.MethodGet {
		return route{endpoint: request((*Server).getOperation), id: id}, nil
	}
	if source, ok := strings.CutPrefix(path, "/v1/stats/index/datasources/"); ok && method == http.MethodGet && source != "" && !strings.Contains(source, "/") {
		return route{endpoint: request((*Server).stats), source: decodeSegment(source)}, nil
	}
	if ref, ok := strings.CutPrefix(path, "/upload/v1/media/"); ok && method == http.MethodPost {
		return route{endpoint: request((*Server).upload), id: decodeSegment(ref)}, nil
	}
	if path == "/token" && method == http.MethodPost {
		return route{endpoint: request((*Server).token)}, nil
	}
	area, _, _ := strings.Cut(strings.TrimPrefix(path, "/v1/"), "/")
	area, _, _ = strings.Cut(area, ":")
	if slices.Contains([]string{"query", "settings", "debug", "stats", "groups", "identitysources"}, area) || strings.HasPrefix(path, "/v1:") {
		return route{}, engine.Refusef(engine.Unimplemented, "indexq emulates indexing only: search, settings, identity and debug routes are out of scope")
	}
	return route{}, engine.Refusef(engine.NotFound, "there is no route for %.20s %.200s", method, path)
}

func indexingRoute(method, path string) (route, *engine.Refusal) {
	source, pattern, _ := strings.Cut(path, "/")
	id, hasID := strings.CutPrefix(pattern, "items/")
	switch colon := strings.LastIndex(id, ":"); {
	case !hasID:
		id = ""
	case strings.Contains(id, "/"):
		return route{}, engine.Refusef(engine.NotFound, "an item's id is one segment of the path: escape the / in %.200q as %%2F", id)
	case method == http.MethodPost && colon >= 0:
		id, pattern = id[:colon], "items/*"+id[colon:]
	default:
		pattern = "items/*"
	}
	found, ok := indexing[method+" "+pattern]
	if !ok || source == "" {
		return route{}, engine.Refusef(engine.NotFound, "there is no route for %.20s /v1/indexing/datasources/%.200s", method, path)
	}
	return route{found, decodeSegment(source), decodeSegment(id)}, nil
}
