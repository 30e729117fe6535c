package doctor

import (
	"testing"

	"github.com/indexq/indexq/engine"
)

func TestNoReaders(t *testing.T) {
	const user, group = "identitysources/s/users/u", "identitysources/s/groups/g"
	const external = "index a readers=" + user + "; index b readers=" + group + "; index c readers= inherit=b; push d;"
	runCases(t, NoReaders, []checkCase{
		{name: "none", script: "index a readers= item-type=CONTENT_ITEM", want: found, severity: "warning"},
		{name: "an item with no type, imported", script: "import a readers=", want: found, says: "has no readers"},
		{name: "all are denied", script: "index a readers=ann@x denied=ann@x", want: found, says: "also denied"},
		{name: "none to inherit", script: "index p readers=; index a readers= inherit=p", want: found, items: "a"},
		{
			name:   "both must permit, and they permit different people",
			script: "index p readers=ann@x; index a readers=bob@x both=p",
			want:   found,
			says:   "BOTH_PERMIT",
		},
		{name: "inherited readers", script: "index p readers=ann@x; index a readers= inherit=p", want: innocent},
		{name: "a group that the store does not know", script: "index a readers=group:g@x denied=ann@x", want: innocent},
		{name: "only unmapped ids", script: external, want: found, severity: "warning", says: "Nobody can find anything"},
		{name: "unmapped ids and an address", script: external + "index e readers=ann@x", want: innocent},
		{name: "a folder", script: "index p readers= item-type=CONTAINER_ITEM", want: innocent},
		{name: "a container with no type", script: "index p readers=; index a container=p", want: innocent},
		{name: "no document", script: "index a", want: innocent},
		{name: "readers come later", script: "index a readers=; index a readers=ann@x", want: innocent},
		{name: "a broken chain", script: "index a readers= inherit=p", want: innocent, also: []Mistake{BrokenACLChain}},
	})
}

func TestMappingAnExternalIDWithdrawsNoReaders(t *testing.T) {
	const user = "identitysources/s/users/u"
	f := newFixture(t, engine.Options{})
	f.run("index a readers=" + user)
	if f.verdict().OK {
		t.Fatal("the verdict is OK although nobody can find anything")
	}
	_, err := f.engine.Do(engine.Call{Op: engine.OpIdentity, ID: user, Payload: "ann@example.com"})
	must(t, err)
	if verdict := f.verdict(); !verdict.OK {
		t.Errorf("after the mapping: %s", verdict.Lines())
	}
}
