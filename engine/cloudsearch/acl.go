package cloudsearch

import "strings"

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

// How a principal is written as one word.
const (
	everyoneWord = "everyone"
	groupPrefix  = "group:"
)

// Everyone returns the principal that stands for all users of the customer's domain.
func Everyone() Principal { return Principal{GSuitePrincipal: &GSuitePrincipal{Domain: new(true)}} }

// String writes the principal as one word: an address, "group:" and an address, a resource name, or "everyone".
// Addresses are in lower case, since their case has no meaning.
func (p Principal) String() string {
	google := OrZero(p.GSuitePrincipal)
	switch {
	case p.UserResourceName != "":
		return p.UserResourceName
	case p.GroupResourceName != "":
		return p.GroupResourceName
	case google.UserEmail != "":
		return strings.ToLower(google.UserEmail)
	case google.GroupEmail != "":
		return groupPrefix + strings.ToLower(google.GroupEmail)
	case OrZero(google.Domain):
		return everyoneWord
	}
	return "nobody"
}
