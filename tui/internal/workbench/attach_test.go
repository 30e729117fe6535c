//go:build unix

package workbench

import (
	"errors"
	"runtime"
	"strconv"
	"syscall"
	"testing"

	"github.com/indexq/indexq/sim/harness"
)

// attached serves the API beside the screen, with a shell command as the connector.
func attached(t *testing.T, command string) (d driver, stop func() error) {
	d = start(t, Options{})
	options := Options{Listen: "127.0.0.1:0", Connector: []string{"sh", "-c", command}}
	stop, err := d.model.endpoint.serve(t.Context(), d.app, options)
	must(t, err)
	return d, stop
}

// until yields to other goroutines until a condition holds. The test's time limit ends it otherwise.
func until(holds func() bool) {
	for !holds() {
		runtime.Gosched()
	}
}

func TestAnAttachedConnectorRunsAndStops(t *testing.T) {
	d, stop := attached(t, `echo $$; echo "url is $INDEXQ_URL"; exec sleep 600`)
	connector := d.model.endpoint.connector
	d.play(step{keys: "9", sees: see("not started", "C run")})
	d.keys("C")
	until(func() bool { return len(connector.Output(9)) >= 2 })
	d.sees("running", "url is "+d.model.endpoint.url, "C stop")
	pid, err := strconv.Atoi(connector.Output(9)[0])
	must(t, err)
	d.play(step{keys: "C", sees: see("has been stopped", "C run")})
	if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("looking for the stopped process gave %v, want ESRCH", err)
	}
	d.keys("C")
	must(t, stop())
	if got := connector.Status(); got.State != harness.Stopped || got.Runs != 2 {
		t.Errorf("after the workbench the connector is %+v, want stopped after 2 runs", got)
	}
}

func TestAFailedConnectorShowsOnItsTab(t *testing.T) {
	d, stop := attached(t, "exit 3")
	d.keys("C")
	until(func() bool { return d.model.endpoint.connector.Status().State == harness.Exited })
	d.sees("(!)")
	d.play(step{keys: "9", sees: see("exited with status 3")})
	must(t, stop())
}

func TestAConnectorThatPollsForEverGetsAHint(t *testing.T) {
	d, stop := attached(t, "true")
	d.script("index a")
	items := d.model.endpoint.url + "/v1/indexing/datasources/demo/items"
	for polls := 0; d.model.endpoint.server.Hint() == "" && polls < 1000; polls++ {
		post(items+":poll", "{}")
		post(items+"/a:push", `{"item":{"type":"NOT_MODIFIED"}}`)
	}
	d.play(step{ticks: 1, sees: see("HINT", "set accepted-hold 4h")})
	must(t, stop())
}
