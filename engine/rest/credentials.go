package rest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"embed"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"text/template"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/remote"
	"github.com/indexq/indexq/engine/outfile"
)

// Credentials are a throwaway key for a connector and a certificate for the proxy. They are slow to make, so make
// them once for any number of servers.
type Credentials struct {
	privateKey  string // in PEM
	certificate tls.Certificate
	authority   *x509.Certificate
	trustFiles  func() (map[string][]byte, error) // made on first use
}

// NewCredentials makes new keys. They stay in memory until they are written.
func NewCredentials() (*Credentials, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	c := &Credentials{privateKey: string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))}
	c.trustFiles = sync.OnceValues(c.encodeTrust)
	c.certificate, c.authority, err = newCertificate()
	return c, err
}

// throwawayProject marks a key file as ours.
const throwawayProject = "indexq-throwaway"

const throwawayAccount = "connector@indexq.invalid"

// WriteKey writes a service account's key file whose tokens come from the server at base. It replaces only a
// throwaway key.
func (c *Credentials) WriteKey(path, base string) error {
	file := map[string]string{
		"type":           "service_account",
		"project_id":     throwawayProject,
		"private_key_id": "0",
		"private_key":    c.privateKey,
		"client_email":   throwawayAccount,
		"client_id":      "0",
		"token_uri":      remote.BaseURL(base) + "/token",
	}
	err := outfile.ErrForeign // an empty file may be where a real key is about to go
	if existing, statErr := os.Stat(path); statErr != nil || existing.Mode().IsRegular() && existing.Size() > 0 {
		err = outfile.JSON.Write(path, cloudsearch.Marshal(file))
	}
	if errors.Is(err, outfile.ErrForeign) {
		return fmt.Errorf("%q exists and is not a throwaway key as indexq wrote it: choose another file with --key", path)
	}
	return err
}

// RouteToken is the queue.Wire.Route of a request for an access token.
const RouteToken = "token"

// serviceToken is the token of a service account that acts for nobody.
const serviceToken = "indexq"

type tokenResponse struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type"`
	ExpiresIn   int    `json:"expires_in"`
}

// prepareToken hands out a token to anybody. The request holds a signed assertion, so it is not journalled.
func prepareToken(_ *Server, x *exchange) error {
	body, err := readAll(x.body, maxBody)
	x.answer = cloudsearch.Marshal(tokenResponse{
		AccessToken: claimsIn(body).token(),
		TokenType:   "Bearer",
		ExpiresIn:   3600,
	})
	x.call.Wire.Answer = "(a token)"
	return err
}

// claims say who asks for a token, and for whom.
type claims struct{ Iss, Sub string }

// claimsIn reads the JWT in a request for a token. It checks no signature, and what cannot be read names nobody.
func claimsIn(body []byte) (c claims) {
	form, _ := url.ParseQuery(string(body))
	_, rest, _ := strings.Cut(form.Get("assertion"), ".")
	encoded, _, _ := strings.Cut(rest, ".")
	decoded, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(encoded, "="))
	if json.Unmarshal(decoded, &c) != nil {
		return claims{}
	}
	return c
}

// token is the address of the user in the sub claim, if there is one (rule Q1).
func (c claims) token() string {
	if c.Sub == c.Iss || !cloudsearch.IsAddress(c.Sub) {
		return serviceToken
	}
	return c.Sub
}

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
