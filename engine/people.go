package engine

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

func (t *txn) putMember() error {
	key, value := t.entry.Call.namedRecord()
	group, member := key.Scope, key.Name
	switch {
	case !cloudsearch.IsAddress(group) && !cloudsearch.IsExternalGroup(group):
		return Refusef(InvalidArgument, "the group %.200q is neither an address nor identitysources/SOURCE/groups/ID",
			group)
	case !cloudsearch.IsAddress(member) && !cloudsearch.IsExternalGroup(member) && !cloudsearch.IsExternalUser(member):
		return Refusef(InvalidArgument, "the member %.200q is neither an address nor an external user or group", member)
	}
	t.entry.DocumentRules |= A2
	return t.setNamed(NamedKey{Kind: NamedMember, Scope: withoutCase(group), Name: withoutCase(member)}, value)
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

func (t *txn) putIdentity() error {
	key, address := t.entry.Call.namedRecord()
	switch {
	case !cloudsearch.IsExternalUser(key.Name):
		return Refusef(InvalidArgument, "%.200q is not of the form identitysources/SOURCE/users/ID", key.Name)
	case address != "" && !cloudsearch.IsAddress(address):
		return Refusef(InvalidArgument, "%.200q is not an address", address)
	}
	t.entry.DocumentRules |= A2
	address = withoutCase(address)
	was, err := t.named(key)
	if err == nil {
		err = t.setNamed(key, address)
	}
	if err != nil || was == "" || was == address {
		return err
	}
	formerKey := NamedKey{Kind: NamedFormerIdentity, Name: key.Name}
	stored, err := t.named(formerKey)
	if err != nil || address == "" && stored == "" {
		return err
	}
	if address == "" {
		return t.setNamed(formerKey, "")
	}
	list := append(readFormerAddresses(stored), formerAddress{Address: was, LastDocument: t.e.counter})
	return t.setNamed(formerKey, string(cloudsearch.Marshal(list)))
}

// MappedAddress returns the person whom an external user id stands for in an item's ACL, or "". A first mapping holds
// at once, and so does its removal. A changed one holds for an item only after it has been indexed again (rule A2).
func (v *View) MappedAddress(externalID string, it Item) (string, error) {
	stored, err := v.Named(NamedKey{Kind: NamedFormerIdentity, Name: externalID})
	if err != nil {
		return "", err
	}
	for _, former := range readFormerAddresses(stored) {
		if it.document <= former.LastDocument {
			return former.Address, nil
		}
	}
	return v.Named(NamedKey{Kind: NamedIdentity, Name: externalID})
}
