package script

import "testing"

func TestComplete(t *testing.T) {
	for _, c := range []struct{ name, line, want string }{
		{"command", "pus", "push"},
		{"id", "push d", "push doc"},
		{"choice of an option", "push a type=req", "push a type=requeue"},
		{"label of an option", "poll queue=", `poll queue="x y"`},
		{"label", "sweep ", `sweep "x y"`},
		{"filter word", "list res", "list reserved"},
		{"filter value", "list status=new", "list status=new_item"},
		{"keyword", "set acc", "set accepted-hold"},
		{"kind of call", "break op=sw", "break op=sweep"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, _ := Complete(c.line, []string{"doc"}, []string{"x y"}); len(got) == 0 || got[0] != c.want {
				t.Errorf("got %q, want %q first", got, c.want)
			}
		})
	}
}
