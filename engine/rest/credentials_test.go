package rest

import (
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/cloudsearch"
)

func TestConnectWritesAUsableKey(t *testing.T) {
	r, path := newRig(t), filepath.Join(t.TempDir(), "key.json")
	// Each language replaces the key of the one before.
	for language, want := range map[string]string{
		"java": "--accepted-hold 4h", "go": "WithEndpoint", "python": "rootUrl", "node": "rootUrl", "curl": ":push",
	} {
		t.Run(language, func(t *testing.T) {
			var out strings.Builder
			must(t, Connect(&out, language, strings.TrimPrefix(r.url, "http://"), path))
			for _, want := range []string{want, r.url + "/", filepath.ToSlash(path)} {
				holds(t, out.String(), want)
			}
		})
	}
	content, err := os.ReadFile(path)
	must(t, err)
	file := parsed[map[string]string](t, string(content))
	equal(t, "type", file["type"], "service_account")
	equal(t, "token_uri", file["token_uri"], r.url+"/token")
	block, _ := pem.Decode([]byte(file["private_key"]))
	key, err := x509.ParsePKCS8PrivateKey(cloudsearch.OrZero(block).Bytes)
	must(t, err)
	must(t, key.(*rsa.PrivateKey).Validate())
	info, err := os.Stat(path)
	must(t, err)
	if runtime.GOOS != "windows" {
		equal(t, "permissions", info.Mode().Perm(), 0o600)
	}
}

func TestConnectLeavesForeignFilesAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "key.json")
	for name, content := range map[string]string{
		"a real key": `{"type":"service_account","project_id":"real"}`,
		"other text": "notes",
		"empty":      "",
	} {
		t.Run(name, func(t *testing.T) {
			must(t, os.WriteFile(path, []byte(content), 0o600))
			holds(t, Connect(io.Discard, "go", DefaultAddress, path), "not a throwaway key")
			after, err := os.ReadFile(path)
			must(t, err)
			equal(t, "content", string(after), content)
		})
	}
	holds(t, Connect(io.Discard, "go", DefaultAddress, dir), "not a throwaway key")

	missing, link := filepath.Join(dir, "missing"), filepath.Join(dir, "link")
	if os.Symlink(missing, link) == nil {
		holds(t, Connect(io.Discard, "go", DefaultAddress, link), "not a throwaway key")
	}
	holds(t, Connect(io.Discard, "*", DefaultAddress, missing), "nothing to paste")
	holds(t, Connect(io.Discard, "go", "", missing), "not an address")
	if _, err := os.Stat(missing); err == nil {
		t.Error("a refused call wrote a key")
	}
}
