package script

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/search"
	"github.com/indexq/indexq/engine/text"
)

// removeKeyword ends a command that takes away what it would otherwise store.
const removeKeyword = "remove"

// person takes the next word, which must name a person.
func (a *args) person() string {
	person := a.required("a person")
	if !access.IsPerson(person) {
		a.fail(fmt.Errorf("%s is not a person: write an address, or identitysources/SOURCE/users/ID; usage: %s",
			text.Brief(person), a.verb.usage()))
	}
	return person
}

const defaultSearchLimit = 20

var searchVerb = &verb{
	name:     "search",
	operands: "PERSON WORD...",
	options:  []option{{name: "limit", value: "N"}},
	help: "Search the data source as a person, for items that hold all of the words. A word may be OPERATOR:VALUE, " +
		"and * finds everything. The ranking and the analysis of language are not Google's.",
	traits: printsList,
	parse: func(a *args) action {
		limit := cmp.Or(a.natural("limit", a.option("limit")), defaultSearchLimit)
		person := a.person()
		var words []string
		for _, w := range a.takeRest() {
			words = append(words, w.whole())
		}
		if len(words) == 0 {
			a.fail(fmt.Errorf("search needs a word to look for; usage: %s", a.verb.usage()))
		}
		return func(x *execution) error {
			return showResults(x, search.Query{Person: person, Text: strings.Join(words, " "), Limit: limit})
		}
	},
}

// search runs a query in the session's data source.
func (x *execution) search(q search.Query) (results search.Results, now queue.Time, err error) {
	q.Scopes = []search.Scope{{Source: x.source}}
	err = x.look(func(v *engine.View) (err error) {
		now = v.Now
		results, err = search.Run(x.ctx, v, q)
		return err
	})
	return results, now, err
}

func showResults(x *execution, q search.Query) error {
	results, now, err := x.search(q)
	if err != nil {
		return err
	}
	x.result.Count = &results.Total
	x.result.Items = []Item{}
	x.result.FiredDocument |= queue.Q2
	x.sayf("%s finds %s.", text.Safe(q.Person), text.Count(results.Total, "item"))
	x.sayUnknown(results.Unknown)
	for _, hit := range results.Hits {
		x.result.Items = append(x.result.Items, itemOf(hit.Item, now))
		heading := strings.Join([]string{explain.ID(hit.Item.ID), hit.Title, hit.URL}, "  ")
		x.say("  " + text.Safe(strings.TrimSpace(heading)))
		if snippet := hit.Snippet.Snippet; snippet != hit.Title && hit.Item.Digest.Document != 0 {
			x.say("    " + text.Safe(snippet))
		}
	}
	if more := results.Total - len(results.Hits); more > 0 {
		x.sayf("  and %s more; limit= shows them", text.Number(more))
	}
	return nil
}

var accessVerb = &verb{
	name:     "access",
	operands: "PERSON ID",
	help:     "Say whether a person can read an item, and why: the verdict of each ACL from the item up to the root.",
	traits:   takesID | printsList,
	parse: func(a *args) action {
		person := a.person()
		id := a.required("an id")
		return func(x *execution) error {
			return x.lookAtItem(id, func(v *engine.View, it queue.Item) error { return showAccess(x, v, person, it) })
		}
	},
}

func showAccess(x *execution, v *engine.View, person string, it queue.Item) error {
	decision, err := access.Check(v, person, it)
	if err != nil {
		return err
	}
	if !decision.Unknown() {
		x.result.HasAccess = new(decision.Allowed())
	}
	x.result.FiredDocument |= decision.Rules()
	x.result.Touched = it.ID
	x.say(decision.Lines()...)
	if reason := search.Skipped(it); reason != "" && decision.Allowed() {
		x.result.FiredDocument |= queue.M1 | queue.M8
		x.sayf("No search finds it, because %s.", reason)
	}
	return nil
}

var readableVerb = &verb{
	name:     "readable",
	operands: "PERSON",
	help:     "Show the items of the data source that a person can read, sorted by id.",
	traits:   printsItems | printsList,
	parse: func(a *args) action {
		person := a.person()
		return func(x *execution) error {
			items, unknown, err := x.readableBy(person)
			x.result.Items = items
			x.result.Count = new(len(items))
			x.result.FiredDocument |= queue.A3 | queue.A6
			x.sayf("%s can read %s.", text.Safe(person), text.Count(len(items), "item"))
			x.sayUnknown(unknown)
			return err
		}
	},
}

func (x *execution) readableBy(person string) (items []Item, unknown int, err error) {
	items = []Item{}
	err = x.look(func(v *engine.View) (err error) {
		unknown, err = access.Readable(x.ctx, v, person, x.source, func(it queue.Item) {
			items = append(items, itemOf(it, v.Now))
		})
		return err
	})
	return items, unknown, err
}

// sayUnknown follows a list that leaves out so many items because their ACL is not known.
func (x *execution) sayUnknown(items int) {
	if items > 0 {
		x.sayf("But %s.", access.DescribeUnknown(items))
	}
}

var memberVerb = &verb{
	name:     "member",
	operands: "GROUP MEMBER [remove]",
	help: "Put a person or a group into a group. GROUP is an address or identitysources/SOURCE/groups/ID. " +
		"Groups hold for all data sources.",
	keywords: []string{removeKeyword},
	parse: func(a *args) action {
		remove := a.lastKeyword(removeKeyword)
		group := strings.TrimPrefix(a.required("a group"), cloudsearch.GroupPrefix)
		member := strings.TrimPrefix(a.required("a member"), cloudsearch.GroupPrefix)
		return calling(queue.Call{Op: queue.OpMember, ID: group, Payload: member, Remove: remove})
	},
	op: queue.OpMember,
	format: func(c queue.Call) []string {
		words := []string{text.Word(c.ID), text.Word(c.Payload)}
		if c.Remove {
			words = append(words, removeKeyword)
		}
		return words
	},
}

var identityVerb = &verb{
	name:     "identity",
	operands: "identitysources/SOURCE/users/ID ADDRESS|remove",
	help: "Map an external user id to a person. If it was mapped to somebody else, an item follows the change " +
		"only when it is indexed again.",
	keywords: []string{removeKeyword},
	parse: func(a *args) action {
		c := queue.Call{Op: queue.OpIdentity, ID: a.required("an external id")}
		if !a.keyword(removeKeyword) {
			c.Payload = a.required("an address")
		}
		return calling(c)
	},
	op: queue.OpIdentity,
	format: func(c queue.Call) []string {
		return []string{text.Word(c.ID), text.Word(cmp.Or(c.Payload, removeKeyword))}
	},
}

const checkKeyword = "check"

var schemaVerb = &verb{
	name:     "schema",
	operands: "[JSON | remove] [check]",
	options:  []option{{name: "file", value: "PATH"}},
	help: "Show the schema of the data source, or replace it with Google's Schema as JSON, given here or in a file. " +
		"With check, only say whether it would be accepted.",
	traits:   printsList,
	keywords: []string{removeKeyword, checkKeyword},
	parse:    parseSchema,
	op:       queue.OpSchema,
	format:   formatSchema,
}

func parseSchema(a *args) action {
	path, fromFile := a.lookUp("file")
	c := queue.Call{Op: queue.OpSchema, ValidateOnly: a.lastKeyword(checkKeyword)}
	switch {
	case fromFile:
		return func(x *execution) error { return putSchemaFile(x, c, path) }
	case c.ValidateOnly:
	case a.keyword(removeKeyword):
		return calling(c)
	case len(a.words) == 0:
		return showSchema
	}
	c.Payload = a.required("a schema")
	if c.Payload == "" {
		a.fail(errors.New("the schema is empty; to remove the stored one, write: schema remove"))
	}
	return calling(c)
}

func formatSchema(c queue.Call) []string {
	schema := text.Word(c.Payload)
	if strings.EqualFold(schema, removeKeyword) || strings.EqualFold(schema, checkKeyword) {
		schema = strconv.Quote(schema)
	}
	switch {
	case c.Payload == "":
		return []string{removeKeyword}
	case c.ValidateOnly:
		return []string{schema, checkKeyword}
	}
	return []string{schema}
}

func putSchemaFile(x *execution, c queue.Call, path string) error {
	if err := x.requireFiles(); err != nil {
		return err
	}
	schema, err := readSchemaFile(path)
	if err != nil {
		return queue.Refusef(queue.InvalidArgument, "%v", err)
	}
	c.Payload = schema
	x.unrepeatable = true
	return x.call(c)
}

// maxSchemaFile is the server's limit for a request.
const maxSchemaFile = 4 << 20

// readSchemaFile returns the JSON on one line.
func readSchemaFile(path string) (string, error) {
	file, name, err := text.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(text.Decode(file), maxSchemaFile+1))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if len(content) > maxSchemaFile {
		return "", fmt.Errorf("%s is over the limit of %d MiB for a schema", name, maxSchemaFile>>20)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, content); err != nil {
		return "", fmt.Errorf("%s is not JSON: %w", name, err)
	}
	return compact.String(), nil
}

func showSchema(x *execution) error {
	return x.look(func(v *engine.View) error {
		schema, err := v.Schema(x.source)
		var indented bytes.Buffer
		if json.Indent(&indented, []byte(schema), "", "  ") != nil {
			x.sayf("The data source %s has no schema.", text.Brief(x.source))
			return err
		}
		for line := range strings.SplitSeq(indented.String(), "\n") {
			x.say(text.Safe(line))
		}
		return nil
	})
}
