// Package outfile writes the files that users ask for, under one rule: indexq replaces only what it wrote itself and
// nobody has edited since, and only when the new file is whole.
//
// A replaceable file carries a checksum of the rest of itself, where its format allows a comment. So no list of files
// is kept, and the same content gives the same bytes. Every file is private to its owner, as any may hold documents.
// No library knows that rule.
package outfile

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrForeign is why a file is not replaced.
var ErrForeign = errors.New("the file exists, and indexq did not write it or it has been edited since; " +
	"remove it, or choose another name")

// A Format says where a kind of file has room for the checksum. A file is replaced only by one of its own format.
type Format struct {
	before, after string // surround the checksum
	position      func(content []byte) int
}

const (
	label        = "indexq may replace this file until it is edited: "
	checksumSize = 32 // hexadecimal digits
)

// The formats.
var (
	// Script is lines of text in which # begins a comment: a script or a tape. It ends in a newline.
	Script = Format{"# " + label, "\n", atEnd}
	XML    = Format{"<!-- " + label, " -->\n", atEnd}
	// GIF has a comment extension of one block, before the byte that ends the file.
	GIF = Format{"\x21\xfe" + string(rune(len(label)+checksumSize)) + label, "\x00", beforeLastByte}
	// JSON has on its first line an object with a field, whose readers ignore unknown ones: an asciicast or a key.
	JSON = Format{`,"indexq":"` + label, `"`, endOfFirstObject}
)

func atEnd(content []byte) int          { return len(content) }
func beforeLastByte(content []byte) int { return max(len(content)-1, 0) }

func endOfFirstObject(content []byte) int {
	firstLine, _, _ := bytes.Cut(content, []byte("\n"))
	return beforeLastByte(firstLine)
}

func (f Format) stamp(content []byte) []byte {
	sum := sha256.Sum256(content)
	at := f.position(content)
	return slices.Concat(content[:at], fmt.Appendf(nil, "%s%x%s", f.before, sum[:checksumSize/2], f.after), content[at:])
}

func (f Format) isStamped(file []byte) bool {
	size := len(f.before) + checksumSize + len(f.after)
	at := f.position(file) - size // each position counts from an end, and so follows the checksum
	if at < 0 {
		return false
	}
	return bytes.Equal(file, f.stamp(slices.Concat(file[:at], file[at+size:])))
}

// Check returns the error that Write would, and leaves the path as it is. Call it before long work.
func (f Format) Check(path string) error {
	if streamAt(path) != nil {
		return nil
	}
	target, err := f.target(path)
	if err == nil {
		err = writeBeside(target, nil, os.Remove)
	}
	return cannotWrite(path, err)
}

// Write makes or replaces a file. It follows a symbolic link, and writes straight to a device or a pipe.
func (f Format) Write(path string, content []byte) error {
	if write := streamAt(path); write != nil {
		return cannotWrite(path, write(content))
	}
	target, err := f.target(path)
	if err == nil {
		err = replace(target, f.stamp(content))
	}
	return cannotWrite(path, err)
}

// WriteFree writes to the first of a.iq, a-2.iq, a-3.iq and so on that it may, and returns that path.
func (f Format) WriteFree(path string, content []byte) (string, error) {
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension)
	for n := 2; ; n++ {
		if err := f.Write(path, content); !errors.Is(err, ErrForeign) {
			return path, err
		}
		path = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
}

// Create writes what indexq could not make again, such as a user's session. It replaces nothing, and adds no checksum,
// so nothing replaces its file either.
func Create(path string, content []byte) error {
	if write := streamAt(path); write != nil {
		return cannotWrite(path, write(content))
	}
	reserved, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return cannotWrite(path, err)
	}
	if err := errors.Join(reserved.Close(), replace(path, content)); err != nil {
		_ = os.Remove(path) // the first error is the one to report
		return cannotWrite(path, err)
	}
	return nil
}

// Replace writes a file that is indexq's alone, such as one in its configuration folder, whatever is there.
func Replace(path string, content []byte) error {
	return cannotWrite(path, replace(path, content))
}

// target returns the file that a path leads to, if it may be written. An empty file has nothing to lose.
func (f Format) target(path string) (string, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", ErrForeign // somebody's link to nothing
	}
	if err != nil {
		return "", err
	}
	existing, err := os.ReadFile(target)
	if err != nil {
		return "", err
	}
	if len(existing) > 0 && !f.isStamped(existing) {
		return "", ErrForeign
	}
	return target, nil
}

func replace(path string, content []byte) error {
	return writeBeside(path, content, func(whole string) error { return os.Rename(whole, path) })
}

// writeBeside writes a private temporary file in the folder of path, and hands its name to use.
func writeBeside(path string, content []byte, use func(name string) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".indexq-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return use(file.Name())
}

// streamAt returns the way to write to a device or a pipe, and nil for any other path. It recognises /dev/stdout and
// /dev/stderr also where the shell has sent them to a file.
func streamAt(path string) func(content []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
			return func(content []byte) error {
				_, err := stream.Write(content)
				return err
			}
		}
	}
	if info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe) == 0 {
		return nil
	}
	return func(content []byte) error { return os.WriteFile(path, content, 0o600) }
}

// cannotWrite names the user's path in place of a temporary one.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
