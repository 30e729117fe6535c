package harness

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/indexq/indexq/engine/rest"
	"github.com/indexq/indexq/sim/harness/internal/process"
)

// The SDK's Uploader tool turns the HTTP proxy off for its token and its uploads. Its sockets still obey the JVM's
// SOCKS proxy, so it gets one that leads to indexq and nowhere else. No other JVM does: that would cut it off from a
// database.

var uploaderName = regexp.MustCompile(`cloudsearch\.sdk\.indexing\.util\.Uploader$|cloudsearch-uploader.*\.jar$`)

func isUploader(command []string) bool {
	return isJava(command) && slices.ContainsFunc(command, uploaderName.MatchString)
}

// startUploader serves SOCKS for as long as the command runs.
func (w *workspace) startUploader(c process.Command) (*process.Process, error) {
	listener, _, err := rest.Listen("127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	host, port, _ := strings.Cut(listener.Addr().String(), ":")
	c.Args = slices.Concat(c.Args[:1], []string{"-DsocksProxyHost=" + host, "-DsocksProxyPort=" + port}, c.Args[1:])
	p, err := w.Supervisor.Start(c)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	go serveSOCKS(listener, strings.TrimPrefix(valuesOf(c.Env)["INDEXQ_URL"], "http://"))
	go func() {
		p.Wait()
		_ = listener.Close()
	}()
	return p, nil
}

func serveSOCKS(listener net.Listener, proxy string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			_ = bridge(client, proxy) // the client reports a connection that fails
		}()
	}
}

// bridge takes any HTTPS connection to be for Google, since the client may name its host only by an address. The proxy
// has one certificate for all its hosts, which no other host's client accepts.
func bridge(client net.Conn, proxy string) error {
	const httpsPort, succeeded = 443, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"
	port, err := readSOCKSRequest(client)
	if err != nil || port != httpsPort {
		return err
	}
	server, err := net.Dial("tcp", proxy)
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Fprintf(server, "CONNECT %s:443 HTTP/1.1\r\nHost: %[1]s:443\r\n\r\n", rest.ProxiedHosts[0])
	fromServer := bufio.NewReader(server)
	answer, err := http.ReadResponse(fromServer, nil) //nolint:bodyclose // the body is the tunnel
	if err != nil || answer.StatusCode != http.StatusOK {
		return err
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, err = io.Copy(client, io.MultiReader(strings.NewReader(succeeded), fromServer))
	return err
}

// readSOCKSRequest follows RFC 1928 up to the end of the request, with no authentication.
func readSOCKSRequest(client net.Conn) (port uint16, err error) {
	const noAuthentication, byIPv4, byIPv6 = "\x05\x00", 1, 4
	read := func(n byte) []byte {
		field := make([]byte, n)
		if err == nil {
			_, err = io.ReadFull(client, field)
		}
		return field
	}
	methods := read(2)[1]
	read(methods)
	_, _ = io.WriteString(client, noAuthentication) // the next read meets the error again
	switch addressType := read(4)[3]; addressType {
	case byIPv4:
		read(net.IPv4len)
	case byIPv6:
		read(net.IPv6len)
	default:
		nameLength := read(1)[0]
		read(nameLength)
	}
	port = binary.BigEndian.Uint16(read(2))
	return port, err
}
