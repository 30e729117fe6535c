package rest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/remote"
	"github.com/indexq/indexq/engine/queue"
)

// indexq's own routes, and their clients.

func (s *Server) serveHealth() reply {
	if err := s.engine.Err(); err != nil {
		return storeFailed(err)
	}
	return reply{status: http.StatusOK, body: []byte("{}")}
}

const controlPath = "/indexq/v1/run"

type runRequest struct {
	Script string `json:"script"`
}

type runResponse struct {
	Results []json.RawMessage `json:"results"`
}

func (s *Server) serveControl(r *http.Request) reply {
	results, err := s.runScript(r)
	if err != nil {
		return s.refuse(r, refusalOf(err))
	}
	// No results are written as [], not as null.
	return reply{status: http.StatusOK, body: cloudsearch.Marshal(runResponse{append([]json.RawMessage{}, results...)})}
}

func (s *Server) runScript(r *http.Request) ([]json.RawMessage, error) {
	if s.options.Run == nil {
		return nil, queue.Refusef(queue.Unimplemented, "this server runs no scripts")
	}
	body, err := unzipped(r.Header, r.Body)
	if err != nil {
		return nil, err
	}
	content, readErr := readAll(body, s.maxBatch)
	request, err := cloudsearch.Decode[runRequest](content)
	if err := cmp.Or(readErr, err); err != nil {
		return nil, err
	}
	return s.options.Run(r.Context(), request.Script)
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

const copyPath = "/indexq/v1/copy"

// serveCopy streams the whole store, so that a subcommand can read it while the server runs. The client writes the
// files: the server never writes any for a client.
func (s *Server) serveCopy(r *http.Request) reply {
	if r.URL.RawQuery == connectorStateQuery {
		return reply{status: http.StatusOK, contentType: "application/zip", stream: s.zipConnectorState}
	}
	return reply{
		status:      http.StatusOK,
		contentType: "application/octet-stream",
		stream:      func(w io.Writer) error { return s.engine.WriteCopy(r.Context(), w) },
	}
}

// CopyRemote copies the store of the server at base into dir, which must be missing or empty.
func CopyRemote(ctx context.Context, base, dir string) error {
	body, err := remote.Call(ctx, http.MethodGet, base, copyPath, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	return engine.ReadCopy(dir, body)
}

const connectorStateQuery = "part=connector-state"

func (s *Server) zipConnectorState(w io.Writer) error {
	archive := zip.NewWriter(w)
	if _, err := os.Stat(s.options.ConnectorState); !errors.Is(err, fs.ErrNotExist) {
		if err := archive.AddFS(os.DirFS(s.options.ConnectorState)); err != nil {
			return err
		}
	}
	return archive.Close()
}

// RemoteConnectorState returns the files of the Options.ConnectorState of the server at base.
func RemoteConnectorState(ctx context.Context, base string) (fs.FS, error) {
	body, err := remote.Call(ctx, http.MethodGet, base, copyPath+"?"+connectorStateQuery, nil)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	archive, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
}
