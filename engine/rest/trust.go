package rest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"golang.org/x/crypto/x509roots/fallback/bundle"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/indexq/indexq/engine/outfile"
)

// newCertificate returns a certificate for ProxiedHosts, and the authority that signed it. The authority's key is
// then forgotten, so trusting the authority means trusting this one certificate.
func newCertificate() (tls.Certificate, *x509.Certificate, error) {
	authorityKey, authorityErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := cmp.Or(authorityErr, keyErr); err != nil {
		return tls.Certificate{}, nil, err
	}
	from, until := time.Now().AddDate(0, 0, -1), time.Now().AddDate(1, 0, 0)
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "indexq throwaway authority"},
		NotBefore:             from,
		NotAfter:              until,
		KeyUsage:              x509.KeyUsageCertSign,
		IsCA:                  true,
		MaxPathLenZero:        true,
		BasicConstraintsValid: true,
	}
	encoded, createErr := x509.CreateCertificate(rand.Reader, template, template, authorityKey.Public(), authorityKey)
	authority, err := x509.ParseCertificate(encoded)
	if err := cmp.Or(createErr, err); err != nil {
		return tls.Certificate{}, nil, err
	}
	template = &x509.Certificate{
		Subject:     pkix.Name{CommonName: ProxiedHosts[0]},
		DNSNames:    ProxiedHosts,
		NotBefore:   from,
		NotAfter:    until,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	encoded, err = x509.CreateCertificate(rand.Reader, template, authority, key.Public(), authorityKey)
	return tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key}, authority, err
}

// Trust names the files with which a child process can trust the proxy. Each takes the place of a client's own list
// of authorities, so it holds Mozilla's and this machine's too, and the client can still reach its repository.
type Trust struct {
	// BootClassPath is a jar for Java's -Xbootclasspath/a:. It hides the key store inside google-api-client. The folder
	// that it is made of does so too, but keeps the JVM from writing a class-data archive.
	BootClassPath string
	// CACerts is a file to put in place of a JDK's lib/security/cacerts.
	CACerts string
	// KeyStore is a file for Java's javax.net.ssl.trustStore. It opens with no password.
	KeyStore string
	// PEM is a file for the TrustVariables.
	PEM string
}

// TrustVariables are those from which common clients take a PEM file of authorities.
var TrustVariables = []string{
	"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "HTTPLIB2_CA_CERTS", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
}

// Where the files go, below the folder that WriteTrust is given.
const (
	pemFile       = "indexq-authorities.pem"
	jarFile       = "indexq-trust.jar"
	caCertsFile   = "indexq-cacerts"
	javaFolder    = "java"
	javaKeyStores = javaFolder + "/com/google/api/client/googleapis/google"
)

// The passwords with which google-api-client opens its own key store, and the JDK's.
const (
	keyStorePassword = "notasecret"
	caCertsPassword  = "changeit"
)

// WriteTrust writes files below dir, which it creates if need be. It installs nothing anywhere else.
func (c *Credentials) WriteTrust(dir string) (Trust, error) {
	files, err := c.trustFiles()
	if err != nil {
		return Trust{}, err
	}
	// A key store has no room for a checksum, so it is replaced only beside a PEM file that may be.
	writeKeyStore := outfile.Replace
	if _, err := os.Stat(filepath.Join(dir, pemFile)); err != nil {
		writeKeyStore = outfile.Create
	} else if err := outfile.Script.Check(filepath.Join(dir, pemFile)); err != nil {
		return Trust{}, err
	}
	for _, name := range []string{javaKeyStores + ".jks", javaKeyStores + ".p12", jarFile, caCertsFile, pemFile} {
		write := writeKeyStore
		if name == pemFile {
			write = outfile.Script.Write
		}
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return Trust{}, err
		}
		if err := write(path, files[name]); err != nil {
			return Trust{}, err
		}
	}
	return Trust{
		BootClassPath: filepath.Join(dir, jarFile),
		CACerts:       filepath.Join(dir, caCertsFile),
		KeyStore:      filepath.Join(dir, filepath.FromSlash(javaKeyStores+".jks")),
		PEM:           filepath.Join(dir, pemFile),
	}, nil
}

func (c *Credentials) encodeTrust() (map[string][]byte, error) {
	authorities := append(otherAuthorities(), c.authority)
	var text []byte
	for _, authority := range authorities {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Raw})...)
	}
	// Older clients read JKS, and newer ones PKCS#12. Java 8 reads only the legacy encryption of that.
	jks, jksErr := encodeJKS(authorities, keyStorePassword)
	caCerts, caCertsErr := encodeJKS(authorities, caCertsPassword)
	p12, p12Err := pkcs12.Legacy.EncodeTrustStore(authorities, keyStorePassword)
	files := map[string][]byte{javaKeyStores + ".jks": jks, javaKeyStores + ".p12": p12}
	jar, jarErr := encodeJar(files)
	maps.Copy(files, map[string][]byte{pemFile: text, jarFile: jar, caCertsFile: caCerts})
	return files, cmp.Or(jksErr, caCertsErr, p12Err, jarErr)
}

// encodeJar packs files that lie below javaFolder.
func encodeJar(files map[string][]byte) ([]byte, error) {
	var encoded bytes.Buffer
	jar := zip.NewWriter(&encoded)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := jar.Create(strings.TrimPrefix(name, javaFolder+"/"))
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := jar.Close()
	return encoded.Bytes(), err
}

// otherAuthorities returns those that a client may have trusted before: Mozilla's, the system's, and those in the
// files that the TrustVariables name. x509.SystemCertPool cannot list its certificates.
func otherAuthorities() (authorities []*x509.Certificate) {
	seen := map[string]bool{}
	add := func(encoded []byte) {
		authority, err := x509.ParseCertificate(encoded)
		if err == nil && !seen[string(encoded)] {
			seen[string(encoded)] = true
			authorities = append(authorities, authority)
		}
	}
	for root := range bundle.Roots() {
		if root.Constraint == nil { // our files cannot state a condition
			add(root.Certificate)
		}
	}
	files := []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}
	for _, name := range TrustVariables {
		files = append(files, os.Getenv(name))
	}
	for _, file := range files {
		content, _ := os.ReadFile(file) // most are absent
		for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
			add(block.Bytes)
		}
	}
	return authorities
}

func encodeJKS(authorities []*x509.Certificate, password string) ([]byte, error) {
	store := keystore.New()
	for i, authority := range authorities {
		entry := keystore.TrustedCertificateEntry{
			CreationTime: authority.NotBefore,
			Certificate:  keystore.Certificate{Type: "X.509", Content: authority.Raw},
		}
		if err := store.SetTrustedCertificateEntry(strconv.Itoa(i), entry); err != nil {
			return nil, err
		}
	}
	var encoded bytes.Buffer
	err := store.Store(&encoded, []byte(password))
	return encoded.Bytes(), err
}
