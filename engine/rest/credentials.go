package rest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"sync"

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

type keyFile struct {
	Type         string `json:"type"`
	ProjectID    string `json:"project_id"`
	PrivateKeyID string `json:"private_key_id"`
	PrivateKey   string `json:"private_key"`
	ClientEmail  string `json:"client_email"`
	ClientID     string `json:"client_id"`
	TokenURI     string `json:"token_uri"`
}

// WriteKey writes a service account's key file whose tokens come from the server at base. It replaces only a
// throwaway key.
func (c *Credentials) WriteKey(path, base string) error {
	file := keyFile{
		Type:         "service_account",
		ProjectID:    throwawayProject,
		PrivateKeyID: "0",
		PrivateKey:   c.privateKey,
		ClientEmail:  throwawayAccount,
		ClientID:     "0",
		TokenURI:     remote.BaseURL(base) + "/token",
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
