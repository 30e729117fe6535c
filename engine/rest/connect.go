package rest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"embed"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"text/template"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/remote"
)

//go:embed snippets/*.txt
var snippets embed.FS

const throwawayProject = "indexq-throwaway"

type keyFile struct {
	Type         string `json:"type"`
	ProjectID    string `json:"project_id"`
	PrivateKeyID string `json:"private_key_id"`
	PrivateKey   string `json:"private_key"`
	ClientEmail  string `json:"client_email"`
	ClientID     string `json:"client_id"`
	TokenURI     string `json:"token_uri"`
}

// Connect writes a throwaway key file whose tokens come from the server at
// base, and prints what to paste into a client in the language.
func Connect(w io.Writer, language, base, keyPath string) error {
	source, err := snippets.ReadFile("snippets/" + language + ".txt")
	if err != nil {
		return fmt.Errorf("there is nothing to paste for %q", language)
	}
	snippet := template.Must(template.New(language).Parse(string(source)))
	address, err := url.Parse(remote.BaseURL(base))
	if err != nil || address.Host == "" {
		return fmt.Errorf("%q is not an address such as %s", base, DefaultAddress)
	}
	keyPath, err = filepath.Abs(keyPath)
	if err != nil {
		return err
	}
	if err := writeKey(keyPath, address.String()+"/token"); err != nil {
		return err
	}
	return snippet.Execute(
		w,
		struct{ URL, Address, Key string }{address.String(), address.Host, filepath.ToSlash(keyPath)},
	)
}

// foreign reports whether anything but a throwaway key is at path. What cannot
// be read, such as a link that leads nowhere, counts as foreign.
func foreign(path string) bool {
	if _, err := os.Lstat(path); err != nil {
		return false // the write will say what is wrong, if anything
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return true
	}
	var existing keyFile
	content, err := os.ReadFile(path)
	return err != nil || json.Unmarshal(content, &existing) != nil || existing.ProjectID != throwawayProject
}

func writeKey(path, tokenURI string) error {
	if foreign(path) {
		return fmt.Errorf("%q exists and is not a throwaway key: choose another file with --key", path)
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	return os.WriteFile(path, cloudsearch.Marshal(keyFile{
		Type:         "service_account",
		ProjectID:    throwawayProject,
		PrivateKeyID: "0",
		ClientID:     "0",
		ClientEmail:  "connector@indexq.invalid",
		PrivateKey:   string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})),
		TokenURI:     tokenURI,
	}), 0o600)
}
