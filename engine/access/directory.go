package access

import (
	"cmp"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

// everyone is the principal that every subject matches.
var everyone = cloudsearch.Everyone().String()

// A subject is somebody whose access is in question: the set of principals that they match, each as
// cloudsearch.Principal.String writes it.
type subject map[string]bool

// directory holds what the commands member and identity have stored. Its names are addresses and resource names.
type directory struct {
	groupsOf   map[string][]string // the groups that name a member directly
	hasMembers map[string]bool
	// By external user id.
	addresses       map[string]string
	formerAddresses map[string][]queue.FormerAddress
}

// readDirectory leaves the error of a failed read with the view.
func readDirectory(v *engine.View) directory {
	d := directory{map[string][]string{}, map[string]bool{}, map[string]string{}, map[string][]queue.FormerAddress{}}
	_ = v.EachNamed(queue.NamedIdentity, func(key queue.NamedKey, address string) { d.addresses[key.Name] = address })
	_ = v.EachNamed(queue.NamedFormerIdentity, func(key queue.NamedKey, stored string) {
		d.formerAddresses[key.Name] = queue.FormerAddresses(stored)
	})
	_ = v.EachNamed(queue.NamedMember, func(key queue.NamedKey, _ string) {
		group, member := key.Scope, cmp.Or(d.addresses[key.Name], key.Name)
		d.groupsOf[member], d.hasMembers[group] = append(d.groupsOf[member], group), true
	})
	return d
}

// addressOf returns "" for an external id that is not mapped, and for any other name that is no address.
func (d directory) addressOf(person string) string {
	if !cloudsearch.IsAddress(person) {
		return d.addresses[person]
	}
	return strings.ToLower(person)
}

// subjectOf returns a person with all their groups. Given a group, it returns somebody who belongs to just that one.
func (d directory) subjectOf(principal string) subject {
	s := subject{everyone: true, principal: true}
	// Groups may hold each other in a circle.
	for names := []string{strings.TrimPrefix(principal, cloudsearch.GroupPrefix)}; len(names) > 0; names = names[1:] {
		for _, group := range d.groupsOf[names[0]] {
			word := group
			if !cloudsearch.IsExternalGroup(group) {
				word = cloudsearch.GroupPrefix + group
			}
			if !s[word] {
				s[word], names = true, append(names, group)
			}
		}
	}
	return s
}
