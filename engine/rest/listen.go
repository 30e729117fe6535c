package rest

import (
	"cmp"
	"fmt"
	"net"
	"strings"
)

// DefaultAddress is where the server listens unless told otherwise.
const DefaultAddress = "127.0.0.1:8787"

// Listen opens HOST:PORT, or a bare PORT on 127.0.0.1. The warning is empty on loopback.
func Listen(address string) (listener net.Listener, warning string, err error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		listener, err = net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot listen: %w", err)
	}
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
		warning = fmt.Sprintf("warning: %s is not loopback, and indexq checks no credentials: whoever reaches it can read and delete everything", bound)
	}
	return listener, warning, nil
}
