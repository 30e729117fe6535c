package doctor

import "testing"

func TestNoReaders(t *testing.T) {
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
		{name: "a folder", script: "index p readers= item-type=CONTAINER_ITEM", want: innocent},
		{name: "a container with no type", script: "index p readers=; index a container=p", want: innocent},
		{name: "no document", script: "index a", want: innocent},
		{name: "readers come later", script: "index a readers=; index a readers=ann@x", want: innocent},
		{name: "a broken chain", script: "index a readers= inherit=p", want: innocent, also: []Mistake{BrokenACLChain}},
	})
}
