package queue

import (
	"encoding/json"
	"strings"

	"github.com/indexq/indexq/engine/cloudsearch"
)

// Google keeps groups and identities in other services. Here they are named records, and these are their rules.

// withoutCase returns an address in lower case. A resource name keeps its case.
func withoutCase(name string) string {
	if cloudsearch.IsAddress(name) {
		return strings.ToLower(name)
	}
	return name
}

func (r Ruling) putMember() ([]NamedChange, error) {
	key, value := r.Entry.Call.namedRecord()
	group, member := key.Scope, key.Name
	switch {
	case !cloudsearch.IsAddress(group) && !cloudsearch.IsExternalGroup(group):
		return nil, Refusef(InvalidArgument, "the group %.200q is neither an address nor identitysources/SOURCE/groups/ID",
			group)
	case !cloudsearch.IsAddress(member) && !cloudsearch.IsExternalGroup(member) && !cloudsearch.IsExternalUser(member):
		return nil, Refusef(InvalidArgument, "the member %.200q is neither an address nor an external user or group",
			member)
	}
	r.Entry.DocumentRules |= A2
	key.Scope, key.Name = withoutCase(group), withoutCase(member)
	return []NamedChange{{Key: key, After: value}}, nil
}

// formerAddress is a mapping that was replaced. By rule A2 it still holds for the items that were indexed under it.
// The record NamedFormerIdentity holds a list of them as JSON, oldest first.
type formerAddress struct {
	Address string `json:"address"`
	// LastDocument is no lower than the number of any document that was stored while the mapping held.
	LastDocument uint64 `json:"lastDocument"`
}

func readFormerAddresses(stored string) (list []formerAddress) {
	_ = json.Unmarshal([]byte(stored), &list) // no record is an empty list
	return list
}

func (r Ruling) putIdentity() ([]NamedChange, error) {
	key, address := r.Entry.Call.namedRecord()
	switch {
	case !cloudsearch.IsExternalUser(key.Name):
		return nil, Refusef(InvalidArgument, "%.200q is not of the form identitysources/SOURCE/users/ID", key.Name)
	case address != "" && !cloudsearch.IsAddress(address):
		return nil, Refusef(InvalidArgument, "%.200q is not an address", address)
	}
	r.Entry.DocumentRules |= A2
	address = withoutCase(address)
	changes := []NamedChange{{Key: key, After: address}}
	was, err := r.Store.Named(key)
	if err != nil || was == "" || was == address {
		return changes, err
	}
	former := NamedChange{Key: NamedKey{Kind: NamedFormerIdentity, Name: key.Name}}
	stored, err := r.Store.Named(former.Key)
	if err != nil || address == "" && stored == "" {
		return changes, err
	}
	if address != "" {
		list := append(readFormerAddresses(stored), formerAddress{Address: was, LastDocument: r.Moment.Back - 1})
		former.After = string(cloudsearch.Marshal(list))
	}
	return append(changes, former), nil
}

// MappedAddress returns the person whom an external user id stands for in an item's ACL, or "". A first mapping holds
// at once, and so does its removal. A changed one holds for an item only after it has been indexed again (rule A2).
func MappedAddress(named func(NamedKey) (string, error), externalID string, it Item) (string, error) {
	stored, err := named(NamedKey{Kind: NamedFormerIdentity, Name: externalID})
	if err != nil {
		return "", err
	}
	for _, former := range readFormerAddresses(stored) {
		if it.Stored.Document <= former.LastDocument {
			return former.Address, nil
		}
	}
	return named(NamedKey{Kind: NamedIdentity, Name: externalID})
}
