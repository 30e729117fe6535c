package text

import (
	"bytes"
	"errors"
	"io"
)

// ErrOversized is the error of a Metered reader whose allowance is used up.
var ErrOversized = errors.New("oversized")

// Metered counts the lines that a decoder reads, and bounds the size of one record. Set Allowance before each record.
type Metered struct {
	io.Reader
	Allowance  int
	LineBreaks int
	Err        error // of the Reader, other than io.EOF
}

func (m *Metered) Read(p []byte) (int, error) {
	if m.Allowance <= 0 {
		return 0, ErrOversized
	}
	const readAhead = 64 << 10 // what is read ahead counts against the next record
	n, err := m.Reader.Read(p[:min(len(p), readAhead)])
	m.LineBreaks += bytes.Count(p[:n], []byte("\n"))
	m.Allowance -= n
	if !errors.Is(err, io.EOF) {
		m.Err = err
	}
	return n, err
}
