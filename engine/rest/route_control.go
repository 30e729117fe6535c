package rest

import (
	"bytes"
	"context"
	"encoding/json"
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
	body, err := unzipped(r)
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
	body := bytes.NewReader(cloudsearch.Marshal(runRequest{script}))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, remote.BaseURL(base)+controlPath, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, remote.ReadError(response)
	}
	var answer runResponse
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer.Results, err
}
