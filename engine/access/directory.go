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
	groupsOf  map[string][]string // the groups that name a member directly
	membersOf map[string][]string
	addresses map[string]string // by external user id
}

func readDirectory(v *engine.View) (directory, error) {
	d := directory{groupsOf: map[string][]string{}, membersOf: map[string][]string{}, addresses: map[string]string{}}
	identityErr := v.EachNamed(queue.NamedIdentity, func(key queue.NamedKey, address string) {
		d.addresses[key.Name] = address
	})
	memberErr := v.EachNamed(queue.NamedMember, func(key queue.NamedKey, _ string) {
		group, member := key.Scope, cmp.Or(d.addresses[key.Name], key.Name)
		d.groupsOf[member] = append(d.groupsOf[member], group)
		d.membersOf[group] = append(d.membersOf[group], member)
	})
	return d, cmp.Or(identityErr, memberErr)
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
	for group := range reachable(d.groupsOf, nameOf(principal)) {
		s[groupPrincipal(group)] = true
	}
	return s
}

// reachable follows edges from start, through any cycle.
func reachable(edges map[string][]string, start string) map[string]bool {
	reached := map[string]bool{}
	for pending := []string{start}; len(pending) > 0; pending = pending[1:] {
		for _, next := range edges[pending[0]] {
			if !reached[next] {
				reached[next] = true
				pending = append(pending, next)
			}
		}
	}
	return reached
}

// nameOf returns the name under which the directory knows a principal.
func nameOf(principal string) string { return strings.TrimPrefix(principal, cloudsearch.GroupPrefix) }

func groupPrincipal(group string) string {
	if cloudsearch.IsExternalGroup(group) {
		return group
	}
	return cloudsearch.GroupPrefix + group
}
