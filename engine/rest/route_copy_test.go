package rest

import (
	"testing"

	"github.com/indexq/indexq/engine"
)

func TestCopyRemote(t *testing.T) {
	r, dir := newRig(t), t.TempDir()
	r.push("a", "b")
	must(t, CopyRemote(t.Context(), r.url, dir))
	copied, err := engine.Open(engine.Options{Dir: dir, MustExist: true})
	must(t, err)
	defer copied.Close()
	equal(t, "ids", ids(t, copied), "a b")
	equal(t, "calls", copied.Seq(), r.engine.Seq())
	r.send("GET "+copyPath, "", "Origin: http://page.invalid").is(t, 403, "cross-origin")
}
