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

func (r Ruling) putMember(c *Call) *Refusal {
	group, member := c.ID, c.Payload
	switch {
	case !cloudsearch.IsAddress(group) && !cloudsearch.IsExternalGroup(group):
		return Refusef(InvalidArgument, "the group %.200q is neither an address nor identitysources/SOURCE/groups/ID", group)
	case !cloudsearch.IsAddress(member) && !cloudsearch.IsExternalGroup(member) && !cloudsearch.IsExternalUser(member):
		return Refusef(InvalidArgument, "the member %.200q is neither an address nor an external user or group", member)
	}
	r.Entry.DocumentRules |= A2
	value := present
	if c.Remove {
		value = ""
	}
	r.Store.SetNamed(NamedKey{NamedMember, withoutCase(group), withoutCase(member)}, value)
	return nil
}

func (r Ruling) putIdentity(c *Call) *Refusal {
	switch {
	case !cloudsearch.IsExternalUser(c.ID):
		return Refusef(InvalidArgument, "%.200q is not of the form identitysources/SOURCE/users/ID", c.ID)
	case c.Payload != "" && !cloudsearch.IsAddress(c.Payload):
		return Refusef(InvalidArgument, "%.200q is not an address", c.Payload)
	}
	r.Entry.DocumentRules |= A2
	r.MapIdentity(c.ID, withoutCase(c.Payload))
	return nil
}

// FormerAddress is a mapping that was replaced. By rule A2 it still holds for the items that were indexed under it.
type FormerAddress struct {
	Address string `json:"address"`
	// LastDocument is no lower than the number of any document that was stored while the mapping held.
	LastDocument uint64 `json:"lastDocument"`
}

// FormerAddresses reads a record of the kind NamedFormerIdentity. The oldest comes first.
func FormerAddresses(stored string) (list []FormerAddress) {
	_ = json.Unmarshal([]byte(stored), &list) // no record is an empty list
	return list
}

// MapIdentity maps an external user id to an address, or to nobody. A first mapping holds at once, and so does its
// removal. A changed one holds for an item only after it has been indexed again (rule A2).
func (r Ruling) MapIdentity(externalID, address string) {
	key := NamedKey{Kind: NamedIdentity, Name: externalID}
	formerKey := NamedKey{Kind: NamedFormerIdentity, Name: externalID}
	was, former := r.Store.Named(key), r.Store.Named(formerKey)
	r.Store.SetNamed(key, address)
	switch {
	case was == "" || was == address:
	case address != "":
		list := append(FormerAddresses(former), FormerAddress{Address: was, LastDocument: r.Moment.Back - 1})
		r.Store.SetNamed(formerKey, string(cloudsearch.Marshal(list)))
	case former != "":
		r.Store.SetNamed(formerKey, "")
	}
}

// AddressFor returns the one of an identity's former addresses that still holds in an item's ACL, or "".
func AddressFor(it Item, former []FormerAddress) string {
	for _, mapping := range former {
		if it.Stored.Document <= mapping.LastDocument {
			return mapping.Address
		}
	}
	return ""
}
