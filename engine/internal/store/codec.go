package store

import (
	"encoding/binary"
	"errors"
)

var errDamaged = errors.New("the store holds a damaged record")

// codec writes or reads the store's binary format. Each record's layout is one
// function that serves both ways, so the two cannot drift apart; see layout.go.
type codec struct {
	buf     []byte
	reading bool
	err     error
}

func decoding(buf []byte) *codec { return &codec{buf: buf, reading: true} }

func (c *codec) fail() { c.buf, c.err = nil, errDamaged }

type integer interface {
	~uint8 | ~int | ~int64 | ~uint64
}

type enumeration interface {
	~uint8
	Valid() bool
}

func number[T integer](c *codec, v *T) {
	if !c.reading {
		c.buf = binary.AppendUvarint(c.buf, uint64(*v))
		return
	}
	n, size := binary.Uvarint(c.buf)
	if size <= 0 {
		c.fail()
		return
	}
	*v, c.buf = T(n), c.buf[size:]
}

// enum is number for values that index a table. Zero always passes: it stands for "not set".
func enum[T enumeration](c *codec, v *T) {
	number(c, v)
	if c.reading && *v != 0 && !(*v).Valid() {
		*v = 0
		c.fail()
	}
}

// length codes the size of something whose every element takes a byte or more.
func (c *codec) length(n int) int {
	number(c, &n)
	if c.reading && (n < 0 || n > len(c.buf)) {
		c.fail()
		return 0
	}
	return n
}

func (c *codec) flag(v *bool) bool {
	var n uint8
	if *v {
		n = 1
	}
	number(c, &n)
	if c.reading {
		*v = n != 0
	}
	return *v
}

func (c *codec) text(s *string) {
	n := c.length(len(*s))
	if c.reading {
		*s, c.buf = string(c.buf[:n]), c.buf[n:]
	} else {
		c.buf = append(c.buf, *s...)
	}
}

// textLike spends one byte on a text that equals base.
func (c *codec) textLike(s *string, base string) {
	if same := *s == base; !c.flag(&same) {
		c.text(s)
	} else if c.reading {
		*s = base
	}
}

func list[T any](c *codec, s *[]T, each func(*T)) {
	n := c.length(len(*s))
	if c.reading {
		*s = nil
		if n > 0 {
			*s = make([]T, n)
		}
	}
	for i := 0; i < n && c.err == nil; i++ {
		each(&(*s)[i])
	}
}

// sparse codes up to 32 fields, of which most equal those of a base value. It
// writes a mask of the fields that differ, and then only those. A reader must
// start from a copy of the base. New fields may be added at the end.
type sparse struct {
	c      *codec
	maskAt int
	mask   uint32
	bit    uint32 // of the next field
}

const maskSize = 4

func (c *codec) sparse() sparse {
	s := sparse{c: c, maskAt: len(c.buf), bit: 1}
	switch {
	case !c.reading:
		c.buf = binary.LittleEndian.AppendUint32(c.buf, 0)
	case len(c.buf) < maskSize:
		c.fail()
	default:
		s.mask, c.buf = binary.LittleEndian.Uint32(c.buf), c.buf[maskSize:]
	}
	return s
}

// has reports whether the next field is in the record. Only a writer heeds differs.
func (s *sparse) has(differs bool) bool {
	bit := s.bit
	s.bit <<= 1
	if s.c.reading {
		return s.mask&bit != 0
	}
	if differs {
		s.mask |= bit
		binary.LittleEndian.PutUint32(s.c.buf[s.maskAt:], s.mask)
	}
	return differs
}

func (s *sparse) text(v *string, base string) {
	if s.has(*v != base) {
		s.c.text(v)
	}
}

// flag codes a boolean that is false in the base.
func (s *sparse) flag(v *bool) {
	if s.has(*v) && s.c.reading {
		*v = true
	}
}

func sparseNumber[T integer](s *sparse, v *T, base T) {
	if s.has(*v != base) {
		number(s.c, v)
	}
}

func sparseEnum[T enumeration](s *sparse, v *T, base T) {
	if s.has(*v != base) {
		enum(s.c, v)
	}
}

// sparsePointer codes a pointer that is nil in the base.
func sparsePointer[T any](s *sparse, p **T, layout func(*T)) {
	if s.has(*p != nil) {
		if s.c.reading {
			*p = new(T)
		}
		layout(*p)
	}
}

// sparseList codes a list that is empty in the base.
func sparseList[T any](s *sparse, elements *[]T, each func(*T)) {
	if s.has(len(*elements) > 0) {
		list(s.c, elements, each)
	}
}
