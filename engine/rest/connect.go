package rest

import (
	"embed"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"text/template"

	"github.com/indexq/indexq/engine/internal/remote"
)

//go:embed snippets/*.txt
var snippets embed.FS

// Connect writes a throwaway key file whose tokens come from the server at
// base, and prints what to paste into a client in the language.
func Connect(w io.Writer, language, base, keyPath string) error {
	source, err := snippets.ReadFile("snippets/" + language + ".txt")
	if err != nil {
		return fmt.Errorf("there is nothing to paste for %q", language)
	}
	address, err := url.Parse(remote.BaseURL(base))
	if err != nil || address.Host == "" {
		return fmt.Errorf("%q is not an address such as %s", base, DefaultAddress)
	}
	keyPath, err = filepath.Abs(keyPath)
	if err != nil {
		return err
	}
	credentials, err := NewCredentials()
	if err != nil {
		return err
	}
	if err := credentials.WriteKey(keyPath, address.String()); err != nil {
		return err
	}
	snippet := template.Must(template.New(language).Parse(string(source)))
	values := struct {
		URL *url.URL
		Key string
	}{address, filepath.ToSlash(keyPath)}
	return snippet.Execute(w, values)
}
