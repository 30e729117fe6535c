package bench

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

// connection speaks the line protocols of both peers.
type connection struct {
	net.Conn
	*bufio.Reader
}

func (c connection) line() string {
	line, err := c.ReadString('\n')
	must(err)
	return strings.TrimSpace(line)
}

func (c connection) bytes(size string) string {
	n, err := strconv.Atoi(size)
	must(err)
	body := make([]byte, n+2)
	_, err = io.ReadFull(c.Reader, body)
	must(err)
	return string(body[:n])
}

// launch starts a peer on a free loopback port, which stands for PORT in its arguments.
func launch(b *testing.B, commandLine ...string) (dial func() connection) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	must(listener.Close())
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	for i := range commandLine {
		commandLine[i] = strings.ReplaceAll(commandLine[i], "PORT", port)
	}
	peer := exec.CommandContext(b.Context(), commandLine[0], commandLine[1:]...)
	must(peer.Start())
	b.Cleanup(func() { _ = peer.Wait() })
	return func() connection {
		for tries := 0; ; tries++ {
			conn, err := net.Dial("tcp", listener.Addr().String())
			if err == nil || tries == 100 {
				must(err)
				return connection{conn, bufio.NewReader(conn)}
			}
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func beanstalkd(b *testing.B) contender {
	dial := launch(b, "beanstalkd", "-l", "127.0.0.1", "-p", "PORT", "-b", b.TempDir(), "-f0")
	return contender{"beanstalkd", func() func(int) int {
		c := dial()
		return func(n int) int {
			fmt.Fprintf(c, "put 0 0 3600 %d\r\n%s\r\nreserve\r\n", len(message(n)), message(n))
			c.line()
			reserved := strings.Fields(c.line())
			c.bytes(reserved[2])
			if fmt.Fprintf(c, "delete %s\r\n", reserved[1]); c.line() != "DELETED" {
				panic("beanstalkd deleted nothing")
			}
			return 1
		}
	}}
}

// redis sends a command, and returns the strings of its answer without their nesting.
func (c connection) redis(command string) (texts []string) {
	fmt.Fprint(c, command+"\r\n")
	for values := 1; values > 0; values-- {
		switch line := c.line(); {
		case line[0] == '-':
			panic(line)
		case line[0] == '*' && line[1] != '-':
			n, _ := strconv.Atoi(line[1:])
			values += n
		case line[0] == '$':
			texts = append(texts, c.bytes(line[1:]))
		}
	}
	return texts
}

// redisStreams adds and acknowledges one by one, and reserves 100 at a time.
func redisStreams(b *testing.B) contender {
	dial := launch(b, "redis-server", "--bind", "127.0.0.1", "--port", "PORT", "--dir", b.TempDir(), "--save", "", "--appendonly", "yes", "--appendfsync", "always")
	dial().redis("XGROUP CREATE A workers 0 MKSTREAM")
	return contender{"redis", func() func(int) int {
		c := dial()
		return func(n int) int {
			for range batchSize {
				c.redis("XADD A * m " + message(n))
			}
			read := c.redis(fmt.Sprint("XREADGROUP GROUP workers w COUNT ", batchSize, " STREAMS A >"))
			for i := 1; i < len(read); i += 3 {
				c.redis("XACK A workers " + read[i])
			}
			return len(read) / 3
		}
	}}
}
