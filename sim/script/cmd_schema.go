package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
)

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
	op:       engine.OpSchema,
	format:   formatSchema,
}

func parseSchema(a *args) action {
	path, fromFile := a.lookUp("file")
	c := engine.Call{Op: engine.OpSchema, ValidateOnly: a.lastKeyword(checkKeyword)}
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

func formatSchema(c engine.Call) []string {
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

func putSchemaFile(x *execution, c engine.Call, path string) error {
	if err := x.requireFiles(); err != nil {
		return err
	}
	schema, err := readSchemaFile(path)
	if err != nil {
		return engine.Refusef(engine.InvalidArgument, "%v", err)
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
