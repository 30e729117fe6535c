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
	readers []*os.File
	copying sync.WaitGroup
	ended   atomic.Bool // the group has been killed
}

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
	p.readers = append(p.readers, reader)
	p.copying.Go(func() { p.copy(to, reader) })
	return writer, nil
}

func (p *pipes) copy(to io.Writer, from *os.File) {
	const largestPipe = 1 << 20
	defer from.Close()
	buffer := make([]byte, 32<<10)
	for late := 0; late <= largestPipe; {
		n, err := from.Read(buffer)
		_, _ = to.Write(buffer[:n]) // output that nobody takes must not block the command
		if err != nil {
			return
		}
		if p.ended.Load() {
			// A slow writer must not cost the rest of what the command left in the pipe.
			limitRead(from, lingering)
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
		limitRead(reader, lingering)
	}
	p.copying.Wait()
}
