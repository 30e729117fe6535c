package rest

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/remote"
)

const copyPath = "/indexq/v1/copy"

// copyRoute streams the whole store, so that a subcommand can read it while the server runs. The client writes the
// files: the server never writes any for a client.
var copyRoute = &route{pattern: "GET " + copyPath, serve: serveCopy}

func serveCopy(s *Server, r *http.Request) reply {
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
