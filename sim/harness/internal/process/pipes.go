package process

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// pipe copies a command's output. Package exec could do that, but its Wait would then also wait for the command's
// children, which have to be killed first.
type pipe struct {
	from, commandsEnd *os.File
	ended             atomic.Bool // the group has been killed

	mu     sync.Mutex // guards the rest
	to     io.Writer
	buffer []byte
}

// pipeTo returns the end that the command writes to.
func (p *Process) pipeTo(to io.Writer) (*os.File, error) {
	const usualPipe = 64 << 10
	reader, writer, err := os.Pipe()
	if err == nil {
		output := &pipe{from: reader, commandsEnd: writer, to: to, buffer: make([]byte, usualPipe)}
		p.pipes = append(p.pipes, output)
		p.copying.Go(output.copy)
	}
	return writer, err
}

// pass ignores errors: output that nobody takes must not block the command.
func (p *pipe) pass(n int) { _, _ = p.to.Write(p.buffer[:n]) }

func (p *pipe) copy() {
	const largestPipe = 1 << 20
	defer p.from.Close()
	for late := 0; late <= largestPipe; {
		n, err := p.copySome()
		if err != nil {
			return
		}
		if p.ended.Load() {
			p.linger() // a slow writer must not cost the rest of what the command left in the pipe
			late += n
		}
	}
}

// linger bounds the wait for output after the group has ended: a process that left the group may hold the pipe open.
func (p *pipe) linger() {
	p.ended.Store(true)
	limitRead(p.from, time.Second)
}
