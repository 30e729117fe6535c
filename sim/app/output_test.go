package app

import (
	"fmt"
	"testing"
)

func TestAFloodKeepsItsStartItsEndAndItsCount(t *testing.T) {
	var o Output
	o.Add(1, 0, "before")
	for n := range 5000 {
		o.Add(2, 0, fmt.Sprint(n))
	}
	o.Add(3, 7, "after")
	flood := o.After(2)
	counted := uint64(len(flood))
	for _, line := range flood {
		counted += line.LeftOut
	}
	if len(flood) != OutputHead+OutputTail || counted != 5000 ||
		flood[0].Text != "0" || flood[len(flood)-1].Text != "4999" {
		t.Errorf("%d lines stand for %d, from %v to %v", len(flood), counted, flood[0], flood[len(flood)-1])
	}
	if got := o.After(1); len(got) != 1 || o.Printed() != 5009 {
		t.Errorf("before the flood there is %v, and %d lines were printed", got, o.Printed())
	}
	for call := range uint64(outputLimit + 10) {
		o.Add(4+call, 0, "one")
	}
	if all := o.All(); len(all) != outputLimit || all[0].LeftOut != all[0].Number-1 {
		t.Errorf("%d lines are kept, and the first is %v", len(all), all[0])
	}
}
