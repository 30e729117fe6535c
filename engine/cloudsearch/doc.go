// Package cloudsearch holds the messages of Google's Cloud Search API as Go types, and the rules that a message alone
// decides: how an item is named, how its JSON is read, and whether a document or a schema is valid.
//
// It is pure: it has no store, no clock and no HTTP.
//
// Types and fields have the names of Google's discovery document. The struct tag `max` limits a field's characters,
// bytes or elements, and `each` limits the characters of each element. Decode enforces both. The fields of the queue
// (name, label, payload, version and hashes) are limited by the engine.
package cloudsearch
