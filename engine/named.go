package engine

import (
	"cmp"
	"maps"
	"slices"
)

// NamedKind is a name space of named records: small values that belong to no
// item. The values are stored: add only at the end.
type NamedKind uint8

// The kinds of named record. Only checkpoints have names that users choose freely.
const (
	NamedCheckpoint     NamedKind = iota // Scope is a data source
	NamedSchema                          // Scope is a data source
	NamedSchemaHistory                   // Scope is a data source
	NamedTraversal                       // Scope is a data source
	NamedMember                          // Scope is a group, and Name a member of it
	NamedIdentity                        // Name is an external id, and the value an address
	NamedStrict                          // present while the setting strict is on
	NamedPull                            // Scope is a data source, and the value says where an unfinished pull goes on
	NamedFormerIdentity                  // Name is an external id whose mapping has changed
)

var namedKindNames = [...]string{
	"checkpoint", "schema", "schema history", "traversal", "member", "identity", "strict", "pull",
	"former identity",
}

func (k NamedKind) String() string { return enumName("NamedKind", namedKindNames[:], k) }

// Valid reports whether k is one of the kinds.
func (k NamedKind) Valid() bool { return int(k) < len(namedKindNames) }

// NamedKinds lists the kinds of named record.
func NamedKinds() (kinds []NamedKind) {
	for kind := NamedCheckpoint; kind.Valid(); kind++ {
		kinds = append(kinds, kind)
	}
	return kinds
}

// present is the value of a record that says all by being there.
const present = "on"

// NamedKey identifies a named record.
type NamedKey struct {
	Kind        NamedKind
	Scope, Name string
}

// NamedChange is one named record before and after a call. An empty value is no record.
type NamedChange struct {
	Key           NamedKey
	Before, After string
}

// Call returns the call that stores value under the key. For a kind that has no
// call of its own, such as NamedSchemaHistory, it returns the zero Call.
func (k NamedKey) Call(value string) Call {
	switch k.Kind {
	case NamedCheckpoint:
		return Call{Op: OpCheckpoint, Source: k.Scope, ID: k.Name, Payload: value}
	case NamedSchema:
		return Call{Op: OpSchema, Source: k.Scope, Payload: value}
	case NamedTraversal:
		return Call{Op: OpTraversal, Source: k.Scope, ID: k.Name, Payload: value}
	case NamedMember:
		return Call{Op: OpMember, ID: k.Scope, Payload: k.Name, Remove: value == ""}
	case NamedIdentity:
		return Call{Op: OpIdentity, ID: k.Name, Payload: value}
	case NamedStrict:
		return Call{Op: OpStrict, Payload: value}
	}
	return Call{}
}

// namedRecord is the inverse of NamedKey.Call.
func (c *Call) namedRecord() (key NamedKey, value string) {
	switch c.Op {
	case OpSchema:
		return NamedKey{Kind: NamedSchema, Scope: c.Source}, c.Payload
	case OpTraversal:
		return NamedKey{NamedTraversal, c.Source, c.ID}, c.Payload
	case OpMember:
		if !c.Remove {
			value = present
		}
		return NamedKey{NamedMember, c.ID, c.Payload}, value
	case OpIdentity:
		return NamedKey{Kind: NamedIdentity, Name: c.ID}, c.Payload
	case OpStrict:
		return NamedKey{Kind: NamedStrict}, c.Payload
	}
	return NamedKey{NamedCheckpoint, c.Source, c.ID}, c.Payload
}

func compareNamedKeys(a, b NamedKey) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Name, b.Name))
}

// named returns the value of a record, with what the call has made of it so far.
func (t *txn) named(key NamedKey) (string, error) {
	if i, changed := t.namedChanges[key]; changed {
		return t.entry.Named[i].After, nil
	}
	if value, cached := t.e.cache.named[key]; cached {
		return value, nil
	}
	value, err := readText(t.e.db, namedKey(key))
	if err == nil && (key.Kind == NamedSchema || key.Kind == NamedStrict) {
		t.e.cache.named[key] = value
	}
	return value, err
}

// setNamed changes a record. The store gets the change with the call's entry,
// so rolling back the parts of a large call need not know of named records.
func (t *txn) setNamed(key NamedKey, value string) error {
	if i, changed := t.namedChanges[key]; changed {
		t.entry.Named[i].After = value
		return nil
	}
	before, err := t.named(key)
	if err != nil {
		return err
	}
	t.namedChanges[key] = len(t.entry.Named)
	t.entry.Named = append(t.entry.Named, NamedChange{key, before, value})
	return nil
}

// writeNamed adds the call's named records to the batch.
func (t *txn) writeNamed() {
	for _, change := range t.entry.Named {
		delete(t.e.cache.named, change.Key)
		if change.After == "" {
			t.unset(namedKey(change.Key))
		} else {
			t.set(namedKey(change.Key), []byte(change.After))
		}
	}
	t.entry.listCheckpoints()
}

// listCheckpoints derives Checkpoints from Named.
func (e *Entry) listCheckpoints() {
	for _, change := range e.Named {
		if key := change.Key; key.Kind == NamedCheckpoint {
			e.Checkpoints = append(e.Checkpoints, CheckpointChange{key.Scope, key.Name, change.Before, change.After})
		}
	}
}

// Named returns the value of a named record, or "".
func (v *View) Named(key NamedKey) (string, error) {
	if v.past != nil {
		if value, changed := v.past.named[key]; changed {
			return value, nil
		}
	}
	return readText(v.snapshot, namedKey(key))
}

// EachNamed visits the records of a kind, by scope and name.
func (v *View) EachNamed(kind NamedKind, visit func(key NamedKey, value string)) error {
	values := map[NamedKey]string{}
	err := eachKey(v.snapshot, namedKindKey(kind), func(k, value []byte) error {
		values[splitNamedKey(k)] = string(value)
		return nil
	})
	if v.past != nil {
		maps.Copy(values, v.past.named)
	}
	for _, key := range slices.SortedFunc(maps.Keys(values), compareNamedKeys) {
		if key.Kind == kind && values[key] != "" {
			visit(key, values[key])
		}
	}
	return err
}

// Checkpoint returns the value that a user stored under a name, or "".
func (v *View) Checkpoint(source, name string) (string, error) {
	return v.Named(NamedKey{NamedCheckpoint, source, name})
}

// EachCheckpoint visits the checkpoints of every source.
func (v *View) EachCheckpoint(visit func(source, name, value string)) error {
	return v.EachNamed(NamedCheckpoint, func(key NamedKey, value string) { visit(key.Scope, key.Name, value) })
}

// Schema returns the schema of a data source as it was sent, or "".
func (v *View) Schema(source string) (string, error) {
	return v.Named(NamedKey{Kind: NamedSchema, Scope: source})
}

// Strict reports whether the setting strict is on.
func (v *View) Strict() (bool, error) {
	value, err := v.Named(NamedKey{Kind: NamedStrict})
	return value != "", err
}
