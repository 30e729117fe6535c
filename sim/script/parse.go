// Package script is the command language that the prompt, the keys, scripts,
// lessons and the control route share.
package script

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

// A script's limits.
const (
	maxBytes    = 64 << 20
	maxLine     = 1 << 20
	maxCommands = 1_000_000
)

// Command is one parsed line.
type Command struct {
	Line int
	Verb string
	// Text is the line without its comment, in a form that is safe to print and parses the same.
	Text string
	// Cue is set for the commands that narrate.
	Cue *Cue
	// Removes is the call of a sweep or a delete, without its source, for a preview.
	Removes *engine.Call
	run     action
}

// Parse reads a whole script. Its error names the line.
func Parse(r io.Reader) ([]Command, error) {
	source, err := io.ReadAll(io.LimitReader(text.Decode(r), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(source) > maxBytes {
		return nil, fmt.Errorf("the script is over the limit of %d MiB", maxBytes>>20)
	}
	lines := bufio.NewScanner(bytes.NewReader(source))
	lines.Buffer(nil, maxLine)
	var commands []Command
	number := 1
	for ; lines.Scan(); number++ {
		// A lone CR ends a line too.
		for line := range strings.SplitSeq(lines.Text(), "\r") {
			command, err := ParseLine(line)
			if err == nil && len(commands) == maxCommands {
				err = fmt.Errorf("the script is over the limit of %s commands", text.Number(maxCommands))
			}
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			if command.Line = number; command.Verb != "" {
				commands = append(commands, command)
			}
		}
	}
	if lines.Err() != nil {
		return nil, fmt.Errorf("line %d: it is over the limit of %d MiB", number, maxLine>>20)
	}
	return commands, nil
}

// ParseLine reads one command. A blank line or a comment has no Verb.
func ParseLine(line string) (Command, error) {
	words, err := split(strings.TrimPrefix(line, "\ufeff"))
	if err != nil || len(words) == 0 {
		return Command{}, err
	}
	v, err := findVerb(words[0].whole())
	if err != nil {
		return Command{}, err
	}
	written := []string{v.Name}
	for _, w := range words[1:] {
		written = append(written, w.String())
	}
	a := &args{verb: v, words: words[1:]}
	run := v.build(a)
	return Command{Verb: v.Name, Text: strings.Join(written, " "), Cue: a.cue, Removes: a.removes, run: run}, a.finish()
}

// word is a value, with a key if it was written key=value.
type word struct {
	key, value string
	quoted     bool
}

// whole reads the word as a plain value, for an id that holds an equals sign.
func (w word) whole() string {
	if w.key == "" {
		return w.value
	}
	return w.key + "=" + w.value
}

func (w word) is(keyword string) bool {
	return w.key == "" && !w.quoted && strings.EqualFold(w.value, keyword)
}

func (w word) String() string {
	if w.quoted || text.Safe(w.value) != w.value {
		w.value = strconv.Quote(w.value)
	}
	return w.whole()
}

var keyPrefix = regexp.MustCompile(`^[A-Za-z][A-Za-z_-]*!?=`)

func split(line string) (words []word, err error) {
	for {
		if line = strings.TrimLeftFunc(line, unicode.IsSpace); line == "" || line[0] == '#' {
			return words, nil
		}
		key := keyPrefix.FindString(line)
		w := word{key: strings.TrimSuffix(key, "=")}
		line = line[len(key):]
		if w.quoted = strings.HasPrefix(line, `"`); w.quoted {
			if w.value, line, err = unquote(line); err != nil {
				return nil, err
			}
		} else {
			end := cmp.Or(strings.IndexFunc(line, unicode.IsSpace)+1, len(line)+1) - 1
			w.value, line = line[:end], line[end:]
		}
		words = append(words, w)
	}
}

func unquote(line string) (value, rest string, err error) {
	quoted, err := strconv.QuotedPrefix(line)
	if err != nil {
		return "", "", errors.New(`a quote is not closed, or holds an escape that Go does not know (write \\ for a backslash)`)
	}
	if rest = line[len(quoted):]; strings.TrimLeftFunc(rest, unicode.IsSpace) == rest && rest != "" {
		return "", "", errors.New("a closing quote must be followed by a space")
	}
	value, err = strconv.Unquote(quoted)
	return value, rest, err
}
