package rest

import (
	"cmp"
	"fmt"
	"net"
	"strings"

	"github.com/indexq/indexq/engine/internal/remote"
)

// DefaultAddress is where the server listens unless told otherwise.
const DefaultAddress = remote.Loopback + ":8787"

// Listen opens HOST:PORT, also written as a URL, or a bare PORT on 127.0.0.1. The warning is empty on loopback.
func Listen(address string) (listener net.Listener, warning string, err error) {
	address = strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/")
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		listener, err = net.Listen("tcp", net.JoinHostPort(cmp.Or(host, remote.Loopback), port))
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot listen: %w", err)
	}
	return listener, exposure(listener.Addr()), nil
}

func exposure(bound net.Addr) (warning string) {
	if address, ok := bound.(*net.TCPAddr); ok && address.IP.IsLoopback() {
		return ""
	}
	return fmt.Sprintf("warning: %s is not loopback, and indexq checks no credentials: "+
		"whoever reaches it can read and delete everything", bound)
}
