package rest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

const debugItems = "/v1/debug/datasources/s/items"

func externalUser(id string) string {
	return `{"userResourceName":"identitysources/i/users/` + id + `"}`
}
func externalGroup(id string) string {
	return `{"groupResourceName":"identitysources/i/groups/` + id + `"}`
}

// newPeopleRig holds a chain: d/f inherits from d/f%, which denies bob@x, and that from d, which the group staff reads.
func newPeopleRig(t *testing.T) *rig {
	r := newRig(t)
	readers := []string{externalGroup("staff"), externalGroup("none"), externalUser("a/1"), externalUser("z")}
	r.index("d", `"acl":{"readers":[`+strings.Join(readers, ",")+`]}`)
	r.index("d%2Ff", `"acl":{"inheritAclFrom":"datasources/s/items/d%2Ff%","aclInheritanceType":"CHILD_OVERRIDE"}`)
	r.index("d%2Ff%25", `"acl":{"deniedReaders":[`+user("bob@x")+`,`+externalUser("z")+`],
		"inheritAclFrom":"datasources/s/items/d","aclInheritanceType":"CHILD_OVERRIDE"}`)
	for _, c := range []queue.Call{
		{Op: queue.OpMember, ID: "identitysources/i/groups/staff", Payload: "ann@x"},
		{Op: queue.OpMember, ID: "identitysources/i/groups/staff", Payload: "bob@x"},
		{Op: queue.OpIdentity, ID: "identitysources/i/users/a/1", Payload: "cy@x"},
	} {
		_, err := r.engine.Do(c)
		must(t, err)
	}
	return r
}

func TestCheckAccess(t *testing.T) {
	const check, yes, no = "POST " + debugItems + "/d%2Ff:checkAccess", `{"hasAccess":true}`, `{}`
	r := newPeopleRig(t)
	r.push("pushed")
	r.run([]step{
		{check, user("ann@x"), 200, yes},
		{check, user("bob@x"), 200, no},
		{check, user("cy@x"), 200, yes},
		{check, user("stranger@x"), 200, no},
		{check, externalUser("a/1"), 200, yes},
		{check, externalUser("z"), 200, no},
		{check, externalGroup("staff"), 400, "must be a user"},
		{check, domain, 400, "must be a user"},
		{check, `{}`, 400, "must be a principal"},
		{"POST " + debugItems + "/pushed:checkAccess", user("ann@x"), 200, no},
		{"POST " + debugItems + "/unknown:checkAccess", user("ann@x"), 404, "NOT_FOUND"},
		{"DELETE " + items + "/d?version=Mg&mode=SYNCHRONOUS", ``, 200, done(19)},
		{check, user("ann@x"), 200, no},
	})
}

func TestUnmappedIdentities(t *testing.T) {
	listing := func(more string, principals ...string) string {
		for i, p := range principals {
			principals[i] = `{"resolutionStatusCode":"NOT_FOUND","externalIdentity":` + p + `}`
		}
		return `{"unmappedIdentities":[` + strings.Join(principals, ",") + `]` + more + `}`
	}
	const ofItem, source = "GET " + debugItems + "/d/unmappedids", "GET /v1/debug/identitysources/i"
	next := pageToken("identitysources/i/users/z")
	r := newPeopleRig(t)
	r.run([]step{
		{ofItem, ``, 200, listing("", externalGroup("none"), externalUser("z"))},
		{ofItem + "?pageSize=1", ``, 200, listing(`,"nextPageToken":"`+next+`"`, externalGroup("none"))},
		{ofItem + "?pageSize=1&pageToken=" + next, ``, 200, listing("", externalUser("z"))},
		{ofItem + "?pageSize=-1", ``, 400, "pageSize"},
		{ofItem + "?pageToken=!", ``, 400, "pageToken"},
		{"GET " + debugItems + "/unknown/unmappedids", ``, 404, "NOT_FOUND"},
		{source + "/unmappedids", ``, 200, listing("", externalUser("z"))},
		{source + "/unmappedids?resolutionStatusCode=INTERNAL_ERROR", ``, 200, `{}`},
		{source + "2/unmappedids", ``, 200, `{}`},
		{source + "/items:forunmappedidentity", ``, 400, "exactly one"},
		{source + "/items:forunmappedidentity?userResourceName=identitysources/i/users/z", ``, 200,
			`{"itemNames":["datasources/s/items/d","datasources/s/items/d%2Ff%"]}`},
	})
	equal(t, "the data source of a call about an identity source", r.last().Call.Source, "")
}

func TestSearchByViewURL(t *testing.T) {
	const line = "POST " + debugItems + ":searchByViewUrl"
	r := newRig(t)
	for i := range pageSize + 1 {
		r.index(fmt.Sprintf("%02d", i), `"metadata":{"sourceRepositoryUrl":"https://x/a"}`)
	}
	r.index("other", `"metadata":{"sourceRepositoryUrl":"https://x/ab"}`)
	first := parsed[cloudsearch.ListItemsResponse](t, r.ok(line, `{"viewUrl":"https://x/a"}`))
	equal(t, "items on the first page", len(first.Items), pageSize)
	r.run([]step{
		{line, `{"viewUrl":"https://x/a","pageToken":"` + first.NextPageToken + `"}`, 200,
			`{"items":[` + r.ok("GET "+items+"/10", "") + `]}`},
		{line, `{"viewUrl":"https://x/A"}`, 200, `{}`},
		{line, `{}`, 400, "viewUrl is required"},
	})
}
