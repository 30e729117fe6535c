package rest

import (
	"encoding/base64"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/convert"
	"github.com/indexq/indexq/engine/queue"
)

// The answers to push, poll and index are most of what the server writes, so they are put together without
// reflection. With encoding/json, BenchmarkCycleCost takes about 7% more processor time in batches of 100.
// The tests hold the answers equal to the messages of cloudsearch.

// usualItemSize is a guess that spares most answers a second buffer.
const usualItemSize = 320

// appendQueued adds the JSON of convert.Queued(it).
func appendQueued(out []byte, it *queue.Item) []byte {
	if !it.Exists() || len(it.Errors) > 0 || len(it.ProcessingErrors) > 0 {
		return append(out, cloudsearch.Marshal(convert.Queued(it))...)
	}
	out = appendString(append(out, `{"name":`...), cloudsearch.ItemName(it.Source, it.ID))
	out = appendString(append(out, `,"queue":`...), it.Queue)
	out = appendAll(out, `,"status":{"code":"`, it.Status.String(), `"}`)
	out = appendBytesField(out, "version", it.Version)
	out = appendBytesField(out, "payload", it.Payload)
	out = appendHash(out, "metadata", it.Hashes.Metadata)
	out = appendHash(out, "structuredData", it.Hashes.Data)
	out = appendHash(out, "content", it.Hashes.Content)
	return append(out, '}')
}

func appendString(out []byte, s string) []byte {
	out, _ = jsontext.AppendQuote(out, s) // what is not UTF-8 becomes U+FFFD, as in encoding/json
	return out
}

func appendBytesField(out []byte, name, value string) []byte {
	if value == "" {
		return out
	}
	out = base64.StdEncoding.AppendEncode(appendAll(out, `,"`, name, `":"`), []byte(value))
	return append(out, '"')
}

func appendHash(out []byte, part, hash string) []byte {
	if hash == "" {
		return out
	}
	out = appendString(appendAll(out, `,"`, part, `":{"hash":`), hash)
	return append(out, '}')
}

// polledItems returns the answer to a poll.
func polledItems(changes []queue.Change) []byte {
	if len(changes) == 0 {
		return []byte("{}")
	}
	out := make([]byte, 0, usualItemSize*len(changes))
	before := `{"items":[`
	for i := range changes {
		out = appendQueued(append(out, before...), &changes[i].After)
		before = ","
	}
	return append(out, "]}"...)
}

// operationOf names an operation by the number of its call, or by 0 if there was nothing to do.
func operationOf(seq uint64, done bool) []byte {
	out := append(make([]byte, 0, 128), `{"name":"operations/`...)
	out = strconv.AppendUint(out, seq, 10)
	if !done {
		return append(out, `"}`...)
	}
	return append(out, `","done":true,"response":{"@type":"type.googleapis.com/google.protobuf.Empty"}}`...)
}
