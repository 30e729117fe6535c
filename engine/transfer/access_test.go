package transfer_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/transfer"
)

const onlyAnn = `"acl":{"readers":[{"gsuitePrincipal":{"gsuiteUserEmail":"ann@x"}}]}`

func (s store) checkAccess(id, address string) string {
	body := fmt.Sprintf(`{"gsuitePrincipal":{"gsuiteUserEmail":%q}}`, address)
	return strings.TrimSpace(s.send("POST", "/v1/debug/datasources/s/items/"+id+":checkAccess", body))
}

func (s store) search(person string) string {
	return s.send("POST", "/v1/query/search?access_token="+person,
		`{"query":"*","requestOptions":{"searchApplicationId":"searchapplications/a"}}`)
}

func (s store) verdict() string {
	verdict, err := doctor.New(s.Engine).Verdict()
	must(s.t, err)
	return strings.Join(verdict.Lines(), "\n")
}

func (s store) pullFrom(service store, full bool) {
	_, err := transfer.Pull{URL: service.URL, Source: "s", Full: full}.Into(s.t.Context(), s.Engine)
	must(s.t, err)
}

func TestABriefItemKeepsWhatIsKnownOfItsVersion(t *testing.T) {
	service, snapshot := newStore(t), newStore(t)
	service.index("a", document)
	service.index("secret", `"version":"MQ==",`+onlyAnn)
	service.do(queue.Call{Op: queue.OpPush, ID: "queued", Payload: "p", Type: queue.PushRepositoryError,
		Error: &queue.RepositoryError{Type: "NETWORK_ERROR", Message: "no route"}})
	snapshot.pullFrom(service, true)
	whole := snapshot.export()
	snapshot.pullFrom(service, false)
	equal(t, "after a brief pull", snapshot.export(), whole)
	snapshot.do(importing(`{"name":"datasources/s/items/secret","version":"MQ==","queue":"B"}`))
	equal(t, "ann", snapshot.checkAccess("secret", "ann@x"), `200 {"hasAccess":true}`)
	equal(t, "eve", snapshot.checkAccess("secret", "eve@x"), `200 {}`)

	snapshot.do(importing(`{"name":"datasources/s/items/secret","version":"Mg=="}`))
	holds(t, snapshot.checkAccess("secret", "ann@x"), "never fetched")
}

func TestAnACLThatWasNeverFetchedIsUnknown(t *testing.T) {
	service, snapshot, again := newStore(t), newStore(t), newStore(t)
	service.index("secret", `"version":"MQ==",`+onlyAnn)
	snapshot.pullFrom(service, false)
	holds(t, snapshot.verdict(), "the store has no ACL for them")
	snapshot.index("child", `"version":"MQ==","acl":{"inheritAclFrom":"datasources/s/items/secret",
		"aclInheritanceType":"CHILD_OVERRIDE"}`)
	snapshot.do(queue.Call{Op: queue.OpIndex, ID: "typed", Version: "1"})
	again.do(importing(snapshot.export()))
	for _, s := range []store{snapshot, again} {
		for _, answer := range []string{s.checkAccess("secret", "eve@x"), s.checkAccess("child", "eve@x"), s.search("e@x")} {
			holds(t, answer, "FAILED_PRECONDITION")
			holds(t, answer, "never fetched")
		}
		equal(t, "an item that a command made", s.checkAccess("typed", "eve@x"), `200 {"hasAccess":true}`)
	}
}

func TestAValueFromTheWireIsNoWordOfACommand(t *testing.T) {
	s := newStore(t)
	const group, user = "identitysources/i/groups/g@x", "identitysources/i/users/e@x"
	s.do(queue.Call{Op: queue.OpMember, ID: "staff@x", Payload: "eve@x"})
	s.do(queue.Call{Op: queue.OpMember, ID: group, Payload: "eve@x"})
	s.do(queue.Call{Op: queue.OpIdentity, ID: user, Payload: "eve@x"})
	for i, value := range []string{"Everyone", "group:staff@x", `CORP\bob`, `CORP\eve@x`, "Eve <eve@x>", group, user} {
		for _, field := range []string{"gsuiteUserEmail", "gsuiteGroupEmail"} {
			id := fmt.Sprint(field, i)
			item := fmt.Sprintf(`"version":"MQ==","acl":{"readers":[{"gsuitePrincipal":{%q:%q}}]}`, field, value)
			holds(t, s.index(id, item), "item.acl.readers[0].gsuitePrincipal."+field)
			holds(t, s.send("POST", items+"/"+id+":index",
				`{"mode":"SYNCHRONOUS","indexItemOptions":{"allowUnknownGsuitePrincipals":true},"item":{`+item+`}}`), "200 ")
			equal(t, value+" as a reader", s.checkAccess(id, "eve@x"), "200 {}")
			holds(t, s.checkAccess(id, value), "is not an address")
		}
	}
	s.do(importing(`{"name":"datasources/s/items/imported","version":"MQ==",
		"acl":{"readers":[{"userResourceName":"everyone"},{"groupResourceName":"eve@x"}]}}`))
	holds(t, s.search("eve@x"), `"resultCountExact":"0"`)
	holds(t, s.search("group:staff@x"), "403 ")
	holds(t, s.verdict(), "is no address")
}

func TestWhatTheServiceHasStoredCanBeImported(t *testing.T) {
	s := newStore(t)
	s.do(importing(`{"name":"datasources/s/items/self","metadata":{"containerName":"datasources/s/items/self"}}
		{"name":"datasources/s/items/far","metadata":{"containerName":"datasources/other/items/x"}}
		{"name":"datasources/s/items/long","status":{"code":"ERROR",
			"repositoryErrors":[{"errorMessage":"` + strings.Repeat("e", 20_000) + `"}]}}`))
	holds(t, s.export(), "datasources/other/items/x")
	equal(t, "the error's length", len(s.items()[2].Errors[0].Message), 20_000)
	equal(t, "deleted", s.do(queue.Call{Op: queue.OpDelete, ID: "self", Version: "1"}).Count, 1)
}

func TestPullOutlastsAQuota(t *testing.T) {
	for body, wantRetries := range map[string]bool{
		`{"error":{"errors":[{"reason":"rateLimitExceeded"}]}}`:    true,
		`{"error":{"details":[{"reason":"RATE_LIMIT_EXCEEDED"}]}}`: true,
		`{"error":{"errors":[{"reason":"forbidden"}]}}`:            false,
	} {
		service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, body, http.StatusForbidden)
		}))
		var paused time.Duration
		pull := transfer.Pull{URL: service.URL, Source: "s"}.WithPauses(func(d time.Duration) { paused += d })
		_, err := pull.Into(t.Context(), newStore(t).Engine)
		service.Close()
		holds(t, err, "403")
		equal(t, body+" is tried for over a minute", paused > time.Minute, wantRetries)
	}
}

func TestAnExportSaysWhatItLeavesOut(t *testing.T) {
	s := newStore(t)
	warnings := func() (plain string) {
		must(t, s.Engine.Look(func(v *engine.View) error {
			return transfer.Export(&strings.Builder{}, v, func(message string) { plain += message })
		}))
		return plain
	}
	s.push("a")
	equal(t, "warnings about items alone", warnings(), "")
	s.do(queue.Call{Op: queue.OpDelete, ID: "a", Version: "1"})
	s.do(queue.Call{Op: queue.OpMember, ID: "staff@x", Payload: "eve@x"})
	s.do(queue.Call{Op: queue.OpIdentity, ID: "identitysources/i/users/u", Payload: "eve@x"})
	s.do(queue.Call{Op: queue.OpIdentity, ID: "identitysources/i/users/u", Payload: "ann@x"})
	holds(t, warnings(), "groups, identities, deleted ids")
}
