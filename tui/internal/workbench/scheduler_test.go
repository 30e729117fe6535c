package workbench

import (
	"context"
	"errors"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/sim/script"
	"github.com/indexq/indexq/tui/internal/jobs"
)

func typed(r rune) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}} }

func TestKeysGoOnBesideTheUsersSlowCommand(t *testing.T) {
	cases := []struct{ name, last, expect string }{
		{"it ends, and then the command behind it runs", "", "expect count=1\nexpect later"},
		{"esc cancels both", "<esc>", "expect count=3"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d := withItems(t, 3)
			d.keys("x")
			sweep := d.hold(typed('y'))
			d.wait(jobs.SlowAfter)
			d.play(step{keys: "j", cursorOn: "item-001", sees: see("esc cancel")})
			d.play(step{keys: "<enter>", sees: see("Would a poll return it?")})
			d.play(step{keys: "<esc>:push later<enter>", sees: see("1 more waiting")})
			d.keys(c.last)
			d.release(sweep)
			d.script(c.expect)
		})
	}
}

func TestAConnectorsLargeCallShowsAndCanBeCancelled(t *testing.T) {
	const items = 2500
	d := start(t, Options{})
	for n := range items {
		call := benchPush(n)
		call.Queue = "A"
		_, err := d.app.Engine.Stage(call)
		must(t, err)
	}
	underWay, resume := make(chan struct{}, items), make(chan struct{})
	sweep := queue.Call{Op: queue.OpSweep, Source: script.FirstSource, Queue: "A", Progress: func(int, int) {
		underWay <- struct{}{}
		<-resume
	}}
	ended := make(chan error, 1)
	go func() {
		_, err := d.app.Engine.StageContext(context.Background(), sweep)
		ended <- err
	}()
	func() {
		defer close(resume)
		<-underWay
		d.play(step{ticks: 1, sees: see("BUSY sweep:", "of 2,500 items", "Z cancels")})
		d.play(step{keys: "j<enter>", sees: see("Would a poll return it?")})
		d.keys("<esc>Z")
	}()
	must(t, <-ended)
	d.play(step{ticks: 1, expect: "expect count=2500", seesNo: see("BUSY")})
}

func TestTheWorkbenchStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	h, err := NewHeadless(ctx, newApp(t), Options{}, 80, 24)
	must(t, err)
	cancel()
	if err := h.Type("j"); !h.model.Quitting || !errors.Is(err, context.Canceled) {
		t.Errorf("got quitting %v and the error %v, want it to quit as cancelled", h.model.Quitting, err)
	}
}
