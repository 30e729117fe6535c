package script

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/access"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/explain"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/search"
	"github.com/indexq/indexq/engine/text"
)

var documentVerbs = []*Verb{{
	usage: "search PERSON WORD... [limit=N]",
	Help: "Search the data source as a person, for items that hold all of the words. A word may be OPERATOR:VALUE, " +
		"and * finds everything. The ranking and the analysis of language are not Google's.",
	traits: printsList,
	parse:  parseSearch,
}, {
	usage:  "access PERSON ID",
	Help:   "Say whether a person can read an item, and why: the verdict of each ACL from the item up to the root.",
	traits: takesID | printsList,
	parse:  func(a *args) action { return showingAccess(a.person(), a.required("an id")) },
}, {
	usage:  "readable PERSON",
	Help:   "Show the items of the data source that a person can read, sorted by id.",
	traits: printsItems | printsList,
	parse: func(a *args) action {
		person := a.person()
		return looking(func(x *execution, v *engine.View) error {
			x.result.Items = []Item{}
			unknown, err := access.Readable(x.ctx, v, person, x.source, func(it queue.Item) { x.result.addItem(it, v.Now) })
			x.result.FiredDocument = queue.A3 | queue.A6
			sayCountFor(x, person, "can read", len(x.result.Items), unknown)
			return err
		})
	},
}, {
	usage: "member GROUP MEMBER [remove]",
	Help: "Put a person or a group into a group. GROUP is an address or identitysources/SOURCE/groups/ID. " +
		"Groups hold for all data sources.",
	parse: func(a *args) action {
		remove := a.lastKeyword("remove")
		group := strings.TrimPrefix(a.required("a group"), cloudsearch.GroupPrefix)
		member := strings.TrimPrefix(a.required("a member"), cloudsearch.GroupPrefix)
		return calling(queue.Call{Op: queue.OpMember, ID: group, Payload: member, Remove: remove})
	},
}, {
	usage: "identity identitysources/SOURCE/users/ID ADDRESS|remove",
	Help: "Map an external user id to a person. If it was mapped to somebody else, an item follows the change " +
		"only when it is indexed again.",
	parse: func(a *args) action {
		c := queue.Call{Op: queue.OpIdentity, ID: a.required("an external id")}
		if !a.keyword("remove") {
			c.Payload = a.required("an address")
		}
		return calling(c)
	},
}, {
	usage: "schema [JSON | remove] [check] [file=PATH]",
	Help: "Show the schema of the data source, or replace it with Google's Schema as JSON, given here or in a file. " +
		"With check, only say whether it would be accepted.",
	traits: printsList,
	parse:  parseSchema,
}}

// person takes the next word, which must name a person.
func (a *args) person() string {
	person := a.required("a person")
	if !access.IsPerson(person) {
		a.failf("%s is not a person: write an address, or identitysources/SOURCE/users/ID; usage: %s",
			text.Brief(person), a.verb.usage)
	}
	return person
}

func parseSearch(a *args) action {
	const defaultLimit = 20
	limit := cmp.Or(a.naturalOption("limit"), defaultLimit)
	person := a.person()
	if len(a.words) == 0 {
		a.required("a word to look for")
	}
	query := strings.Join(a.values(), " ")
	return looking(func(x *execution, v *engine.View) error {
		results, err := x.search(v, person, query, limit)
		if err != nil {
			return err
		}
		x.result.Items = []Item{}
		x.result.FiredDocument = queue.Q2
		sayCountFor(x, person, "finds", results.Total, results.Unknown)
		for _, hit := range results.Hits {
			x.result.addItem(hit.Item, v.Now)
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
	})
}

func (x *execution) search(v *engine.View, person, query string, limit int) (search.Results, error) {
	scopes := []search.Scope{{Source: x.source}}
	return search.Run(x.ctx, v, search.Query{Person: person, Text: query, Limit: limit, Scopes: scopes})
}

// sayCountFor begins a list of a person's items, which leaves out those whose ACL is unknown.
func sayCountFor(x *execution, person, does string, items, unknown int) {
	x.result.Count = &items
	x.sayf("%s %s %s.", text.Safe(person), does, text.Count(items, "item"))
	if unknown > 0 {
		x.sayf("But %s.", access.DescribeUnknown(unknown))
	}
}

func showingAccess(person, id string) action {
	return lookingAt(id, func(x *execution, v *engine.View, it queue.Item) error {
		decision, err := access.Check(v, person, it)
		if err != nil {
			return err
		}
		if !decision.Unknown() {
			x.result.HasAccess = new(decision.Allowed())
		}
		x.result.FiredDocument, x.result.Touched = decision.Rules(), it.ID
		x.say(decision.Lines()...)
		if reason := search.Skipped(it); reason != "" && decision.Allowed() {
			x.result.FiredDocument |= queue.M1 | queue.M8
			x.sayf("No search finds it, because %s.", reason)
		}
		return nil
	})
}

func parseSchema(a *args) action {
	path, fromFile := a.lookUp("file")
	c := queue.Call{Op: queue.OpSchema, ValidateOnly: a.lastKeyword("check")}
	switch {
	case fromFile:
		return func(x *execution) error { return putSchemaFile(x, c, path) }
	case c.ValidateOnly:
	case a.keyword("remove"):
		return calling(c)
	case len(a.words) == 0:
		return looking(showSchema)
	}
	c.Payload = a.required("a schema")
	if c.Payload == "" {
		a.failf("the schema is empty; to remove the stored one, write: schema remove")
	}
	return calling(c)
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

func showSchema(x *execution, v *engine.View) error {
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
}
