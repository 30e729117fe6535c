package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/indexq/indexq/engine"
)

const controlPath = "/indexq/v1/run"

type runRequest struct {
	Script string `json:"script"`
}

type runResponse struct {
	Results []json.RawMessage `json:"results"`
}

func (s *Server) control(r *http.Request) reply {
	if s.options.Run == nil {
		return s.refuse(r, engine.Refusef(engine.Unimplemented, "this server runs no scripts"))
	}
	request, err := s.readScript(r)
	var results []json.RawMessage
	if err == nil {
		results, err = s.options.Run(r.Context(), request.Script)
	}
	if err != nil {
		return s.refuse(r, refusalOf(err))
	}
	return reply{status: http.StatusOK, body: marshal(runResponse{append([]json.RawMessage{}, results...)})}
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
	return decodeBody[runRequest](content)
}

// RunRemote sends a script to the control route of the server at base.
func RunRemote(ctx context.Context, base, script string) ([]json.RawMessage, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, baseURL(base)+controlPath, bytes.NewReader(marshal(runRequest{script})))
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
		return nil, answerError(response)
	}
	var answer runResponse
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer.Results, err
}

// baseURL also takes what --listen takes: HOST:PORT, or a bare port.
func baseURL(address string) string {
	if port := strings.TrimPrefix(address, ":"); port != "" && strings.Trim(port, "0123456789") == "" {
		address = loopback + ":" + port
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	return strings.TrimRight(address, "/")
}

func answerError(response *http.Response) error {
	var answer errorResponse
	_ = json.NewDecoder(limited(response.Body, maxBody)).Decode(&answer) // the status alone will do
	return fmt.Errorf("the server answered %d: %s", response.StatusCode, cmp.Or(answer.Error.Message, http.StatusText(response.StatusCode)))
}
