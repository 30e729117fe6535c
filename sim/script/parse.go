package script

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/queue"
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
	Removes *queue.Call

	run      action
	traits   traits
	warnings []string
	// saving is set for a save to a file.
	saving *saveRequest
}

// Silent reports whether the command takes no step of its own when a script is played.
func (c Command) Silent() bool { return c.traits.has(silent) }

// AllowedInPast reports whether the command makes sense while the screen shows an earlier moment.
func (c Command) AllowedInPast() bool { return c.traits.has(allowedInPast) }

// UsesRepository reports whether the command reads or changes the repository.
func (c Command) UsesRepository() bool { return c.traits.has(usesRepository) }

// IsCue reports whether the command is narration of one of these kinds.
func (c Command) IsCue(kinds ...CueKind) bool {
	return c.Cue != nil && slices.Contains(kinds, c.Cue.Kind)
}

// ParseFile reads the script at a path, where - is standard input.
func ParseFile(path string) ([]Command, error) {
	file, name, err := text.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	commands, err := Parse(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return commands, nil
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
	var commands []Command
	number := 0
	for line := range strings.Lines(string(source)) {
		number++
		if len(line) > maxLine {
			return nil, fmt.Errorf("line %d: it is over the limit of %d MiB", number, maxLine>>20)
		}
		command, err := ParseLine(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		if command.Verb == "" {
			continue
		}
		if len(commands) == maxCommands {
			return nil, fmt.Errorf("line %d: the script is over the limit of %s commands", number, text.Number(maxCommands))
		}
		command.Line = number
		commands = append(commands, command)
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
	command := Command{
		Verb:     v.Name,
		Text:     joinWords(v.Name, joinWritten(words[1:])),
		traits:   v.traits,
		warnings: quoteWarnings(words),
	}
	a := &args{verb: v, words: words[1:], command: &command}
	command.run = v.parse(a)
	err = a.finish()
	if err != nil && len(command.warnings) > 0 {
		err = fmt.Errorf("%w (%s)", err, command.warnings[0])
	}
	return command, err
}

// ParseSearch reads a table's filter, in which any other word looks for ids that hold it.
func ParseSearch(subject filter.Subject, line string) (filter.Filter, error) {
	words, err := split(line)
	if err != nil {
		return filter.Filter{}, err
	}
	return filter.Parse(subject, filterWords(words), true)
}

// word is a value, with a key if it was written key=value.
type word struct {
	key, value string
	name       string // the key as a usage writes it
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

// normalName ignores letter case, and takes _ for - and label for queue.
func normalName(written string) string {
	name := strings.ReplaceAll(strings.ToLower(written), "_", "-")
	if name == "label" {
		return "queue"
	}
	return name
}

// joinWritten writes words in a form that is safe to print, and parses the same.
func joinWritten(words []word) string {
	written := make([]string, len(words))
	for i, w := range words {
		if w.quoted || text.Safe(w.value) != w.value {
			w.value = strconv.Quote(w.value)
		}
		written[i] = w.whole()
	}
	return strings.Join(written, " ")
}

// quoteWarnings points out the values that look quoted to a reader, and are not.
func quoteWarnings(words []word) (warnings []string) {
	for _, w := range words {
		if !w.quoted && text.StartsWithOtherQuote(w.value) {
			warnings = append(warnings, fmt.Sprintf(
				`the quotation marks in %s are part of the value; to quote a value, use straight double quotes (")`,
				text.Safe(text.Shorten(w.whole()))))
		}
	}
	return warnings
}

var keyPrefix = regexp.MustCompile(`^[A-Za-z][A-Za-z_-]*!?=`)

// split cuts a line into words, up to a comment.
func split(line string) (words []word, err error) {
	for {
		line = strings.TrimLeftFunc(line, unicode.IsSpace)
		if line == "" || line[0] == '#' {
			return words, nil
		}
		key := keyPrefix.FindString(line)
		line = line[len(key):]
		w := word{key: strings.TrimSuffix(key, "="), quoted: strings.HasPrefix(line, `"`)}
		w.name = normalName(w.key)
		if w.quoted {
			w.value, line, err = cutQuoted(line)
		} else {
			w.value, line = cutAtSpace(line)
		}
		if err != nil {
			return nil, err
		}
		words = append(words, w)
	}
}

func cutAtSpace(line string) (value, rest string) {
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		return line[:end], line[end:]
	}
	return line, ""
}

func cutQuoted(line string) (value, rest string, err error) {
	quoted, err := strconv.QuotedPrefix(line)
	if err != nil {
		return "", "", errors.New(`a quote is not closed, or holds an unknown escape (write \\ for a backslash)`)
	}
	adjoining, rest := cutAtSpace(line[len(quoted):])
	if adjoining != "" {
		return "", "", errors.New("a closing quote must be followed by a space")
	}
	value, err = strconv.Unquote(quoted)
	return value, rest, err
}

func filterWords(words []word) (converted []filter.Word) {
	for _, w := range words {
		converted = append(converted, filter.Word{Key: w.key, Value: w.value})
	}
	return converted
}
