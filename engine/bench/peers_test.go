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
			fmt.Fprintf(c, "delete %s\r\n", reserved[1])
			if c.line() != "DELETED" {
				panic("beanstalkd deleted nothing")
			}
			return 1
		}
	}}
}

// redis sends commands at once, and returns the strings of their answers without their nesting.
func (c connection) redis(commands ...string) (texts []string) {
	fmt.Fprint(c, strings.Join(commands, "\r\n")+"\r\n")
	for values := len(commands); values > 0; values-- {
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

// reserve returns the ids of up to count entries that no worker has read.
func (c connection) reserve(count int) (ids []string) {
	read := c.redis(fmt.Sprint("XREADGROUP GROUP workers w COUNT ", count, " STREAMS A >"))
	for i := 1; i < len(read); i += 3 { // the stream's name, then each id, field and value
		ids = append(ids, read[i])
	}
	return ids
}

// launchRedis starts a Redis that syncs before it answers, with one stream and one group of workers.
func launchRedis(b *testing.B) (dial func() connection) {
	dial = launch(b, "redis-server", "--bind", "127.0.0.1", "--port", "PORT", "--dir", b.TempDir(),
		"--save", "", "--appendonly", "yes", "--appendfsync", "always")
	dial().redis("XGROUP CREATE A workers 0 MKSTREAM")
	return dial
}

// redisOneByOne adds and acknowledges one by one, and reserves 100 at a time.
func redisOneByOne(b *testing.B) contender {
	dial := launchRedis(b)
	return contender{"redis", func() func(int) int {
		c := dial()
		return func(n int) int {
			for range largeBatch {
				c.redis("XADD A * m " + message(n))
			}
			ids := c.reserve(largeBatch)
			for _, id := range ids {
				c.redis("XACK A workers " + id)
			}
			return len(ids)
		}
	}}
}

// redisPipelined makes three round trips for size items, as indexq's clients do.
func redisPipelined(b *testing.B, size int) contender {
	dial := launchRedis(b)
	return contender{fmt.Sprint("redis-pipelined-", size), func() func(int) int {
		c := dial()
		return func(n int) int {
			adds := make([]string, size)
			for i := range adds {
				adds[i] = "XADD A * m " + message(n*size+i)
			}
			c.redis(adds...)
			ids := c.reserve(size)
			c.redis("XACK A workers " + strings.Join(ids, " "))
			return len(ids)
		}
	}}
}

func message(n int) string { return id(n) + hashOf(id(n)) + payload }
