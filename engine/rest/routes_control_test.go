package rest

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
)

// echo stands in for the command language: a result for each word, and "bad" does not parse.
func echo(_ context.Context, script string) (results []json.RawMessage, err error) {
	for word := range strings.FieldsSeq(script) {
		if word == "bad" {
			return nil, errors.New("line 1: no such command")
		}
		results = append(results, cloudsearch.Marshal(word))
	}
	return results, nil
}

func TestControlRoute(t *testing.T) {
	r := newRigWith(t, Options{Run: echo})
	r.run([]step{
		{"POST " + controlPath, `{"script":"a\nb"}`, 200, `{"results":["a","b"]}`},
		{"POST " + controlPath, `{}`, 200, `{"results":[]}`},
		{"POST " + controlPath, `{"script":"bad"}`, 400, "INVALID_ARGUMENT: line 1"},
		{"POST " + controlPath, `{"scrypt":"a"}`, 400, `unknown field "scrypt"`},
	})
	results, err := RunRemote(t.Context(), strings.TrimPrefix(r.url, "http://"), "a")
	must(t, err)
	equal(t, "results", results, []json.RawMessage{[]byte(`"a"`)})
	_, err = RunRemote(t.Context(), r.url+"/", "bad")
	holds(t, err, "400: line 1")
	_, err = RunRemote(t.Context(), newRig(t).url, "a")
	holds(t, err, "501: this server runs no scripts")
}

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
