package search

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// maxSearchedContent is the limit of rule M7 for a field. No other field can reach it, since metadata and structured
// data are refused at half that size, and so no item reaches the limit for an item.
const maxSearchedContent = 1 << 20

// searchable is what a search sees of a document.
type searchable struct {
	cloudsearch.Metadata
	texts      []string // where plain words are looked for, the best for a snippet first
	properties []definedProperty
	returnable []cloudsearch.Property
}

// definedProperty is a property, at any depth, with its definition in the schema.
type definedProperty struct {
	definition *cloudsearch.PropertyDefinition
	values     []string
}

// schemas holds the schema of each data source that has one.
type schemas map[string]*cloudsearch.Schema

func (all schemas) searchable(it queue.Item, d *cloudsearch.Document) searchable {
	s := searchable{Metadata: cloudsearch.OrZero(d.Metadata)}
	s.texts = append([]string{contentText(cloudsearch.OrZero(d.Content), s.MimeType), s.Title}, s.Keywords...)
	definitions := cloudsearch.OrZero(all[it.Source].Object(s.ObjectType)).Properties
	s.addProperties(d.Properties(), definitions)
	for _, property := range d.Properties() {
		if cloudsearch.OrZero(cloudsearch.FindProperty(definitions, property.Name)).IsReturnable {
			s.returnable = append(s.returnable, property)
		}
	}
	return s
}

func (s *searchable) addProperties(properties []cloudsearch.Property, definitions []cloudsearch.PropertyDefinition) {
	for _, property := range properties {
		values := property.TextOfValues()
		if property.HTMLValues != nil {
			for i, value := range values {
				values[i] = htmlText([]byte(value))
			}
		}
		definition := cloudsearch.OrZero(cloudsearch.FindProperty(definitions, property.Name))
		s.properties = append(s.properties, definedProperty{definition: &definition, values: values})
		isText := property.TextValues != nil || property.HTMLValues != nil || property.EnumValues != nil
		if isText && definition.Importance() != cloudsearch.ImportanceNone {
			s.texts = append(s.texts, values...)
		}
		for _, inner := range cloudsearch.OrZero(property.ObjectValues).Values {
			s.addProperties(inner.Properties, cloudsearch.OrZero(definition.Object).Properties)
		}
	}
}

// contentText returns "" for raw content that is not text, such as a picture.
func contentText(content cloudsearch.Content, mimeType string) string {
	data := content.InlineContent
	isRaw := content.ContentFormat == cloudsearch.FormatRaw
	if isRaw && (!utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0) {
		return ""
	}
	data = data[:min(len(data), maxSearchedContent)]
	if content.ContentFormat == cloudsearch.FormatHTML || isRaw && strings.HasPrefix(mimeType, "text/html") {
		return htmlText(data)
	}
	return string(data)
}

// htmlText leaves out tags, comments, scripts and styles. A tag ends a word, unless it only styles text.
func htmlText(markup []byte) string {
	var text strings.Builder
	tokens := html.NewTokenizer(bytes.NewReader(markup))
	inCode := false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind == html.TextToken {
			if !inCode {
				text.Write(tokens.Text())
			}
			continue
		}
		name, _ := tokens.TagName()
		switch atom.Lookup(name) {
		case atom.B, atom.I, atom.U, atom.Em, atom.Strong:
		case atom.Script, atom.Style:
			inCode = kind == html.StartTagToken
		default:
			text.WriteByte(' ')
		}
	}
	return text.String()
}

// words yields each run of letters, digits and marks, with its offset in bytes.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := -1
		for i, r := range text {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
			if inWord && start < 0 {
				start = i
			} else if !inWord && start >= 0 {
				if !yield(start, text[start:i]) {
					return
				}
				start = -1
			}
		}
		if start >= 0 {
			yield(start, text[start:])
		}
	}
}

// A snippet has about this many bytes of text before its first match, and after the start of that match.
const bytesBeforeMatch, bytesFromMatch = 60, 160

// snippet quotes the first of the texts that holds a word of the query or, if none does, the first that is not blank.
func (t terms) snippet(texts []string) cloudsearch.Snippet {
	chosen := slices.IndexFunc(texts, func(text string) bool { return t.firstWordIn(text) >= 0 })
	if chosen < 0 {
		chosen = max(0, slices.IndexFunc(texts, func(text string) bool { return strings.TrimSpace(text) != "" }))
	}
	text := strings.Join(strings.Fields(texts[chosen]), " ")
	snippet := cloudsearch.Snippet{Snippet: excerpt(text, max(0, t.firstWordIn(text)))}
	for offset, word := range words(snippet.Snippet) {
		if t.hasWord(word) {
			start := utf8.RuneCountInString(snippet.Snippet[:offset])
			end := start + utf8.RuneCountInString(word)
			snippet.MatchRanges = append(snippet.MatchRanges, cloudsearch.MatchRange{Start: int32(start), End: int32(end)})
		}
	}
	return snippet
}

// excerpt returns the part of text round an offset. It cuts at spaces where it can.
func excerpt(text string, offset int) string {
	before, after := text[:offset], text[offset:]
	if len(before) > bytesBeforeMatch {
		_, before, _ = strings.Cut(before[len(before)-bytesBeforeMatch:], " ")
	}
	if len(after) > bytesFromMatch {
		after = after[:bytesFromMatch]
		if space := strings.LastIndexByte(after, ' '); space > 0 {
			after = after[:space]
		}
	}
	return strings.ToValidUTF8(before+after, "")
}
