package process

func (p *pipe) copySome() (int, error) {
	n, err := p.from.Read(p.buffer)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pass(n)
	return n, err
}

// flush cannot look into the pipe, so it only waits for what has been read.
func (p *pipe) flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pass(0)
}
