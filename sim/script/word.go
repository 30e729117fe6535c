package script

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/indexq/indexq/engine/filter"
	"github.com/indexq/indexq/engine/text"
)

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

func (w word) hasKey(name string) bool {
	return sameName(w.key, name) || name == queueOption.name && sameName(w.key, queueAlias)
}

// sameName ignores letter case, and takes _ for -.
func sameName(written, name string) bool {
	return strings.EqualFold(strings.ReplaceAll(written, "_", "-"), name)
}

func (w word) String() string {
	if w.quoted || text.Safe(w.value) != w.value {
		w.value = strconv.Quote(w.value)
	}
	return w.whole()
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
