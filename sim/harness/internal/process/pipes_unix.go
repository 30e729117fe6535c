//go:build unix

package process

import (
	"cmp"
	"errors"
	"io"
	"syscall"
)

// copySome waits for output, and passes it on. It holds the lock only while it has some, so that flush can overtake it.
func (p *pipe) copySome() (n int, err error) {
	conn, err := p.from.SyscallConn()
	if err != nil {
		return 0, err
	}
	waitErr := conn.Read(func(fd uintptr) bool {
		n, err = p.copyWaiting(fd)
		return !errors.Is(err, syscall.EAGAIN)
	})
	return n, cmp.Or(waitErr, err)
}

// copyWaiting never blocks, since package os opens a pipe so.
func (p *pipe) copyWaiting(fd uintptr) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	n, err := syscall.Read(int(fd), p.buffer)
	switch {
	case errors.Is(err, syscall.EINTR):
		return 0, nil
	case err != nil:
		return 0, err
	case n == 0:
		return 0, io.EOF
	}
	p.pass(n)
	return n, nil
}

// flush reads once, which takes all that a pipe of the usual size can hold.
func (p *pipe) flush() {
	if conn, err := p.from.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = p.copyWaiting(fd) }) // a closed pipe has nothing left
	}
}
