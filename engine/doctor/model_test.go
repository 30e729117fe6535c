package doctor_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/faults"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest/resttest"
)

// These tests draw connectors from a seed, and run them over HTTP. The name of a failed case ends in its seed.
var seeds = flag.Uint64("seeds", 2, "how many connectors of each kind to try")

const rounds = 6

func drawDesign(random *rand.Rand, s strategy, sweeps bool) design {
	d := design{
		strategy: s,
		labels:   []string{pick(random, "", "work")},
		threads:  pick(random, 1, 1, 3),
		batches:  pick(random, false, true),
		shuffles: pick(random, false, true),
		payloads: pick(random, false, true),
	}
	if sweeps {
		dated := []string{"05-01", "05-02", "05-03", "05-04", "05-05", "05-06", "05-07"}
		d.labels = pick(random, []string{"A", "B"}, []string{"odd run", "even run"}, []string{"r", "g", "b"}, dated)
	}
	return d
}

func newConnector(t *testing.T, server *resttest.Server, source string, d design, r *repository) *connector {
	transport := &http.Transport{MaxIdleConnsPerHost: d.threads}
	t.Cleanup(transport.CloseIdleConnections)
	if d.strategy == recheck || d.strategy == graph {
		hold := queue.Call{Op: queue.OpSet, Setting: queue.SettingAcceptedHold, Duration: time.Hour}
		if _, err := server.Engine.Do(hold); err != nil {
			t.Fatal(err)
		}
	}
	return &connector{
		design:     d,
		client:     client{http: &http.Client{Transport: transport}, root: server.URL, source: source},
		server:     server,
		repository: r,
		known:      map[string]bool{},
	}
}

func newServer(t *testing.T) *resttest.Server {
	server := resttest.NewServer()
	t.Cleanup(server.Close)
	return server
}

// drawFaults returns what goes wrong in one run.
func drawFaults(random *rand.Rand) []faults.Fault {
	seed := random.Uint64()
	op := pick(random, queue.OpPush, queue.OpIndex, queue.OpDelete, queue.OpSweep)
	sometimes := func(kind faults.Kind, rate float64) faults.Fault {
		return faults.Fault{Kind: kind, Rate: rate, Seed: seed}
	}
	outage := faults.Fault{Kind: faults.Status500, After: random.IntN(4)}
	outage.Select = func(c *queue.Call) bool { return c.Op == op }
	return pick(random,
		nil,
		[]faults.Fault{sometimes(faults.Status429, 0.1), sometimes(faults.Status500, 0.05)},
		[]faults.Fault{sometimes(faults.Drop, 0.1), sometimes(faults.Status503, 0.05)},
		[]faults.Fault{{Kind: faults.SlowSweep, For: 10 * time.Hour}},
		[]faults.Fault{outage},
	)
}

func TestCorrectConnectorsGetNoFinding(t *testing.T) {
	for _, kind := range []struct {
		strategy strategy
		sweeps   bool
	}{
		{pushAndPoll, true}, {pushAndPoll, false}, {reindex, true}, {reindex, false},
		{recheck, false}, {graph, false}, {feed, false}, {queuedFeed, false},
	} {
		for seed := range *seeds {
			t.Run(fmt.Sprintf("%s/sweeps=%v/%d", kind.strategy, kind.sweeps, seed), func(t *testing.T) {
				t.Parallel()
				tryCorrect(t, kind.strategy, kind.sweeps, seed)
			})
		}
	}
}

func tryCorrect(t *testing.T, s strategy, sweeps bool, seed uint64) {
	random, server := rand.New(rand.NewPCG(seed, uint64(s))), newServer(t)
	var connectors []*connector
	for _, source := range pick(random, []string{"one"}, []string{"one"}, []string{"one", "two"}) {
		size := pick(random, 0, 1, 3, 8, 8, 20, 20, 60)
		r := newRepository(random, size, s == graph || pick(random, false, true))
		connectors = append(connectors, newConnector(t, server, source, drawDesign(random, s, sweeps), r))
	}
	for round := range rounds {
		for _, c := range connectors {
			runThroughFaults(t, c, drawFaults(random))
			c.repository.change()
		}
		server.Advance(5 * time.Hour)
		if verdict := server.Verdict(); !verdict.OK {
			t.Fatalf("after round %d of %+v, got\n%s\nwant no finding", round, connectors[0].design, show(verdict))
		}
	}
}

// runThroughFaults repeats a run that the faults have stopped.
func runThroughFaults(t *testing.T, c *connector, faults []faults.Fault) {
	for _, fault := range faults {
		c.server.Debugger.AddFault(fault)
	}
	finished := c.run()
	c.server.Debugger.ClearFaults()
	if !finished && !c.run() {
		t.Fatal("the connector gave up with no fault")
	}
}

func show(v doctor.Verdict) string { return strings.Join(v.Lines(), "\n") }

// bug is a mistake, and how a connector makes it.
type bug struct {
	name       string
	mistake    doctor.Mistake
	strategies []strategy
	sweeps     bool
	labels     []string // if not any will do

	alter           func(c *connector, r *request)
	skips           func(c *connector, r request) bool
	ignoresRefusals bool
	// fault strikes from the third run on.
	fault *faults.Fault
}

// onIndex alters index calls.
func onIndex(alter func(*connector, *request)) func(*connector, *request) {
	return func(c *connector, r *request) {
		if r.op == queue.OpIndex {
			alter(c, r)
		}
	}
}

// answerVictim answers the polls of the victim with a push in place of an index call.
func answerVictim(pushType cloudsearch.PushType) func(*connector, *request) {
	return onIndex(func(c *connector, r *request) {
		if r.id == victim {
			*r = c.push(victim, pushType)
		}
	})
}

func TestBuggyConnectorsGetTheirFinding(t *testing.T) {
	for _, b := range slices.Concat(bugsInTheQueue, bugsInWrites) {
		for seed := range *seeds {
			t.Run(fmt.Sprintf("%s/%s/%d", b.mistake, b.name, seed), func(t *testing.T) {
				t.Parallel()
				tryBuggy(t, b, seed)
			})
		}
	}
}

func tryBuggy(t *testing.T, b bug, seed uint64) {
	stream := uint64(slices.Index(doctor.Mistakes(), b.mistake) + 1)
	random, server := rand.New(rand.NewPCG(seed, stream)), newServer(t)
	d := drawDesign(random, b.strategies[int(seed)%len(b.strategies)], b.sweeps)
	c := newConnector(t, server, "one", d, newRepository(random, 20+random.IntN(10), false))
	c.bug = b
	if b.labels != nil {
		c.labels = b.labels
	}
	var verdict doctor.Verdict
	for round := range rounds {
		if round == 2 && b.fault != nil {
			server.Debugger.AddFault(*b.fault)
		}
		c.run()
		c.repository.change()
		server.Advance(5 * time.Hour)
		verdict = server.Verdict()
		if slices.ContainsFunc(verdict.Findings, func(f doctor.Finding) bool { return f.Name == b.mistake.String() }) {
			return
		}
	}
	t.Errorf("for %+v, got\n%s\nwant %s", d, show(verdict), b.mistake)
}

func TestRequestsThatNameNoItem(t *testing.T) {
	const items = "/v1/indexing/datasources/one/items"
	for _, c := range []struct {
		name, method, path string
		findings           int
	}{
		{"a batch that cannot be read", http.MethodPost, "/batch", 1},
		{"a verb that does not exist", http.MethodPost, items + "/a:indexItem", 1},
		{"a root that lacks its version", http.MethodPost, strings.TrimPrefix(items, "/v1") + "/a:index", 1},
		{"a browser", http.MethodGet, "/favicon.ico", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := newServer(t)
			sender := client{http: http.DefaultClient, root: server.URL, source: "one"}
			sender.send(request{op: queue.OpPush, id: "b"})
			sender.roundTrip(c.method, c.path, "multipart/mixed; boundary=part", []byte("{}"))
			verdict := server.Verdict()
			if len(verdict.Findings) != c.findings || !strings.Contains(show(verdict), "named no data source: 1 refused") {
				t.Errorf("got\n%s\nwant %d findings, and a word on the request", show(verdict), c.findings)
			}
		})
	}
}
