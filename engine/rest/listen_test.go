package rest

import (
	"net"
	"testing"
)

func TestListenDefaultsToLoopback(t *testing.T) {
	for _, address := range []string{"0", ":0", "127.0.0.1:0"} {
		listener, warning, err := Listen(address)
		must(t, err)
		holds(t, listener.Addr(), "127.0.0.1:")
		equal(t, "warning", warning, "")
		_, _, err = Listen(listener.Addr().String())
		holds(t, err, "cannot listen")
		must(t, listener.Close())
	}
	_, _, err := Listen("1:2:3")
	holds(t, err, "cannot listen")
}

func TestWarningBeyondLoopback(t *testing.T) {
	for ip, warns := range map[string]bool{
		"127.0.0.2": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true,
	} {
		equal(t, ip, exposure(&net.TCPAddr{IP: net.ParseIP(ip)}) != "", warns)
	}
	holds(t, exposure(&net.TCPAddr{IP: net.IPv4zero, Port: 1}),
		"0.0.0.0:1 is not loopback, and indexq checks no credentials")
}
