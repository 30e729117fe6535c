package process

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// pipes copies a command's output. Package exec could do that, but its Wait would then also wait for the command's
// children, which have to be killed first.
type pipes struct {
	writers []*os.File
	readers []*pipe
	copying sync.WaitGroup
	ended   atomic.Bool // the group has been killed
}

// pipe is the end of one that is read.
type pipe struct {
	from   *os.File
	mu     sync.Mutex // guards the rest
	to     io.Writer
	buffer []byte
}

// pass ignores errors: output that nobody takes must not block the command.
func (p *pipe) pass(n int) { _, _ = p.to.Write(p.buffer[:n]) }

// lingering is how long a pipe is read after the group has ended: a process that left the group may hold it open.
const lingering = time.Second

func (p *pipes) connect(cmd *exec.Cmd, c Command) error {
	output, err := p.add(c.Output)
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = output, output
	if c.Stdout != nil {
		cmd.Stdout, err = p.add(c.Stdout)
	}
	return err
}

func (p *pipes) add(to io.Writer) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.writers = append(p.writers, writer)
	const usualPipe = 64 << 10
	one := &pipe{from: reader, to: to, buffer: make([]byte, usualPipe)}
	p.readers = append(p.readers, one)
	p.copying.Go(func() { p.copy(one) })
	return writer, nil
}

func (p *pipes) copy(one *pipe) {
	const largestPipe = 1 << 20
	defer one.from.Close()
	for late := 0; late <= largestPipe; {
		n, err := one.copySome()
		if err != nil {
			return
		}
		if p.ended.Load() {
			// A slow writer must not cost the rest of what the command left in the pipe.
			limitRead(one.from, lingering)
			late += n
		}
	}
}

func (p *pipes) closeWriters() {
	for _, writer := range p.writers {
		_ = writer.Close()
	}
}

func (p *pipes) wait() {
	p.ended.Store(true)
	for _, reader := range p.readers {
		limitRead(reader.from, lingering)
	}
	p.copying.Wait()
}
