package cloudsearch

import (
	"cmp"
	"fmt"
	"net/mail"
	"slices"
	"strings"
)

// ACL says who may read a document.
type ACL struct {
	InheritFrom     string          `json:"inheritAclFrom,omitempty" max:"1536"`
	InheritanceType InheritanceType `json:"aclInheritanceType,omitempty"`
	Readers         []Principal     `json:"readers,omitempty" max:"1000"`
	DeniedReaders   []Principal     `json:"deniedReaders,omitempty" max:"100"`
	Owners          []Principal     `json:"owners,omitempty" max:"5"`
}

// Principal is a user, a group or the whole domain. A valid one has exactly one field set.
type Principal struct {
	GroupResourceName string           `json:"groupResourceName,omitempty"`
	UserResourceName  string           `json:"userResourceName,omitempty"`
	GSuitePrincipal   *GSuitePrincipal `json:"gsuitePrincipal,omitempty"`
}

// GSuitePrincipal is a Google account, a Google group or the whole domain. A valid one has exactly one field set.
type GSuitePrincipal struct {
	Domain     *bool  `json:"gsuiteDomain,omitempty"`
	GroupEmail string `json:"gsuiteGroupEmail,omitempty"`
	UserEmail  string `json:"gsuiteUserEmail,omitempty"`
}

// GroupPrefix marks the address of a Google group, where a principal is written as one word.
const GroupPrefix = "group:"

// UnknownPrefix marks a principal that stands for nobody, because its value is no address or resource name.
const UnknownPrefix = "unknown:"

const everyoneWord, nobodyWord = "everyone", "nobody"

// Everyone returns the principal that stands for all users of the customer's domain.
func Everyone() Principal { return Principal{GSuitePrincipal: &GSuitePrincipal{Domain: new(true)}} }

// String writes the principal as one word: an address, "group:" and an address, a resource name, or "everyone".
// Addresses are in lower case, since their case has no meaning. A value that does not have its field's form comes out
// as unknown:"VALUE", which ParsePrincipal refuses, so that it can never pass for a principal of another kind.
func (p Principal) String() string {
	google := OrZero(p.GSuitePrincipal)
	switch {
	case IsExternalUser(p.UserResourceName):
		return p.UserResourceName
	case IsExternalGroup(p.GroupResourceName):
		return p.GroupResourceName
	case IsAddress(google.UserEmail):
		return strings.ToLower(google.UserEmail)
	case IsAddress(google.GroupEmail):
		return GroupPrefix + strings.ToLower(google.GroupEmail)
	case OrZero(google.Domain):
		return everyoneWord
	}
	value := cmp.Or(p.UserResourceName, p.GroupResourceName, google.UserEmail, google.GroupEmail)
	if value == "" {
		return nobodyWord
	}
	return fmt.Sprintf("%s%q", UnknownPrefix, value)
}

// IsUnknown reports whether the principal stands for nobody, because its value does not have its field's form.
func (p Principal) IsUnknown() bool { return strings.HasPrefix(p.String(), UnknownPrefix) }

// ParsePrincipal reads what String writes.
func ParsePrincipal(word string) (Principal, error) {
	groupAddress, isGroup := strings.CutPrefix(word, GroupPrefix)
	switch {
	case strings.EqualFold(word, everyoneWord):
		return Everyone(), nil
	case IsExternalUser(word):
		return Principal{UserResourceName: word}, nil
	case IsExternalGroup(word):
		return Principal{GroupResourceName: word}, nil
	case isGroup && IsAddress(groupAddress):
		return Principal{GSuitePrincipal: &GSuitePrincipal{GroupEmail: groupAddress}}, nil
	case IsAddress(word):
		return Principal{GSuitePrincipal: &GSuitePrincipal{UserEmail: word}}, nil
	}
	return Principal{}, fmt.Errorf("%.100q is not a principal: write ADDRESS, group:ADDRESS, everyone, "+
		"identitysources/SOURCE/users/ID or identitysources/SOURCE/groups/ID", word)
}

const identitySourcePrefix = "identitysources/"

// IsAddress reports whether name is the address of a person or a Google group. That is a bare mail address which,
// in any letter case, is not also a resource name.
func IsAddress(name string) bool {
	parsed, err := mail.ParseAddress(name)
	return err == nil && parsed.Address == name && !strings.HasPrefix(strings.ToLower(name), identitySourcePrefix)
}

// IsExternalUser reports whether name has the form identitysources/SOURCE/users/ID.
func IsExternalUser(name string) bool { return isResourceName(name, "users/") }

// IsExternalGroup reports whether name has the form identitysources/SOURCE/groups/ID.
func IsExternalGroup(name string) bool { return isResourceName(name, "groups/") }

func isResourceName(name, collection string) bool {
	rest, hasPrefix := strings.CutPrefix(name, identitySourcePrefix)
	source, rest, _ := strings.Cut(rest, "/")
	id, inCollection := strings.CutPrefix(rest, collection)
	return hasPrefix && source != "" && inCollection && id != ""
}

// Validate returns the rule that the principal breaks, or nil.
func (p *Principal) Validate() *Violation {
	google := OrZero(p.GSuitePrincipal)
	forms := countTrue(p.UserResourceName != "", p.GroupResourceName != "", p.GSuitePrincipal != nil)
	googleForms := countTrue(google.UserEmail != "", google.GroupEmail != "", OrZero(google.Domain))
	switch {
	case forms == 0:
		return violation("A1", "", "a principal needs one of gsuitePrincipal, userResourceName and groupResourceName")
	case forms > 1:
		return violation("M2", "",
			"a principal may have only one of gsuitePrincipal, userResourceName and groupResourceName")
	case p.GSuitePrincipal != nil && googleForms == 0:
		return violation("A1", "gsuitePrincipal",
			"it needs one of gsuiteUserEmail, gsuiteGroupEmail and gsuiteDomain: true")
	case googleForms > 1:
		return violation("M2", "gsuitePrincipal",
			"it may have only one of gsuiteUserEmail, gsuiteGroupEmail and gsuiteDomain")
	case p.UserResourceName != "" && !IsExternalUser(p.UserResourceName):
		return violation("A1", "userResourceName", "%.200q is not of the form identitysources/SOURCE/users/ID",
			p.UserResourceName)
	case p.GroupResourceName != "" && !IsExternalGroup(p.GroupResourceName):
		return violation("A1", "groupResourceName", "%.200q is not of the form identitysources/SOURCE/groups/ID",
			p.GroupResourceName)
	}
	return nil
}

// RequireKnown applies rule A2 to a Google principal. Every address counts as known, and nothing else can be.
func (p *Principal) RequireKnown() *Violation {
	const problem = "%.200q is not an address, so Google knows no such principal. Send an external id as " +
		"userResourceName or groupResourceName, and the whole domain as gsuiteDomain"
	google := OrZero(p.GSuitePrincipal)
	switch {
	case google.UserEmail != "" && !IsAddress(google.UserEmail):
		return violation("A2", "gsuitePrincipal.gsuiteUserEmail", problem, google.UserEmail)
	case google.GroupEmail != "" && !IsAddress(google.GroupEmail):
		return violation("A2", "gsuitePrincipal.gsuiteGroupEmail", problem, google.GroupEmail)
	}
	return nil
}

// RequireKnownPrincipals applies rule A2 to the request's ACL, unless its options allow unknown principals.
func (r *IndexItemRequest) RequireKnownPrincipals() *Violation {
	if r.IndexItemOptions.AllowUnknownGsuitePrincipals {
		return nil
	}
	return OrZero(r.Item.ACL).checkPrincipals((*Principal).RequireKnown).in("acl")
}

// ExternalIdentities returns the resource names of the users and groups that the ACL names, sorted and each once.
func (a ACL) ExternalIdentities() []string {
	var names []string
	for _, p := range slices.Concat(a.Readers, a.DeniedReaders, a.Owners) {
		if IsExternalUser(p.UserResourceName) || IsExternalGroup(p.GroupResourceName) {
			names = append(names, p.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
