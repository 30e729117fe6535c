package rest

import (
	"context"
	"io"
	"net/http"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/internal/remote"
)

const copyPath = "/indexq/v1/copy"

// copyRoute streams the whole store, so that a subcommand can read it while the server runs. The client writes the
// files: the server never writes any for a client.
var copyRoute = &route{pattern: "GET " + copyPath, serve: serveCopy}

func serveCopy(s *Server, r *http.Request) reply {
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
