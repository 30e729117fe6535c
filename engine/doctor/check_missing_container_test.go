package doctor

import "testing"

func TestMissingContainer(t *testing.T) {
	runCases(t, MissingContainer, []checkCase{
		{name: "made by rule I4", script: "index {1..2} container=d", want: found, items: "1 2", severity: "warning"},
		{name: "only pushed", script: "push d; index a container=d", want: found},
		{name: "absent from an imported snapshot", script: "import a container=d", want: found},
		{name: "indexed first", script: "index d; index a container=d", want: innocent},
		{name: "indexed later", script: "index a container=d; index d", want: innocent},
		{name: "deleted with its contents", script: "index a container=d; delete d", want: innocent},
	})
}
