package queue

import "cmp"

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

// CompareNamedKeys orders by kind, scope and name.
func CompareNamedKeys(a, b NamedKey) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Name, b.Name))
}

// StrictCall returns the call that turns the setting strict on or off.
func StrictCall(on bool) Call {
	if on {
		return Call{Op: OpStrict, Payload: present}
	}
	return Call{Op: OpStrict}
}

// PutNamed answers a call that stores a named record. It is the inverse of NamedKey.Call.
func (r Ruling) PutNamed() *Refusal {
	switch c := &r.Entry.Call; c.Op {
	case OpSchema:
		return r.putSchema(c)
	case OpMember:
		return r.putMember(c)
	case OpIdentity:
		return r.putIdentity(c)
	case OpTraversal:
		r.Store.SetNamed(NamedKey{NamedTraversal, c.Source, c.ID}, c.Payload)
	case OpStrict:
		r.Store.SetNamed(NamedKey{Kind: NamedStrict}, c.Payload)
	default:
		r.Store.SetNamed(NamedKey{NamedCheckpoint, c.Source, c.ID}, c.Payload)
	}
	return nil
}
