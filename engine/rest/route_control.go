package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/remote"
)

const controlPath = "/indexq/v1/run"

var controlRoute = &route{pattern: "POST " + controlPath, serve: serveControl}

type runRequest struct {
	Script string `json:"script"`
}

type runResponse struct {
	Results []json.RawMessage `json:"results"`
}

func serveControl(s *Server, r *http.Request) reply {
	if s.options.Run == nil {
		return s.refuse(r, engine.Refusef(engine.Unimplemented, "this server runs no scripts"))
	}
	request, err := s.readScript(r)
	if err != nil {
		return s.refuse(r, refusalOf(err))
	}
	results, err := s.options.Run(r.Context(), request.Script)
	if err != nil {
		return s.refuse(r, refusalOf(err))
	}
	if results == nil {
		results = []json.RawMessage{} // written as [], not as null
	}
	return reply{status: http.StatusOK, body: cloudsearch.Marshal(runResponse{results})}
}

func (s *Server) readScript(r *http.Request) (runRequest, error) {
	body, err := unzipped(r.Header, r.Body)
	if err != nil {
		return runRequest{}, err
	}
	content, err := readAll(body, s.maxBatch)
	if err != nil {
		return runRequest{}, err
	}
	return cloudsearch.Decode[runRequest](content)
}

// RunRemote sends a script to the control route of the server at base.
func RunRemote(ctx context.Context, base, script string) ([]json.RawMessage, error) {
	request := bytes.NewReader(cloudsearch.Marshal(runRequest{script}))
	body, err := remote.Call(ctx, http.MethodPost, base, controlPath, request)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	var answer runResponse
	if err := json.NewDecoder(body).Decode(&answer); err != nil {
		return nil, fmt.Errorf("the server's answer cannot be read: %w", err)
	}
	return answer.Results, nil
}
