package rest

import "net/http"

var healthRoute = &route{pattern: "/healthz", serve: serveHealth}

func serveHealth(s *Server, _ *http.Request) reply {
	if err := s.engine.Err(); err != nil {
		return storeFailed(err)
	}
	return reply{status: http.StatusOK, body: []byte("{}")}
}
