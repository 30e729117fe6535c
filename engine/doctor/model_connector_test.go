package doctor_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/rest/resttest"
)

// strategy is how a connector gets its documents into the index.
type strategy int

const (
	pushAndPoll strategy = iota // pushes all ids with hashes, and indexes what a poll returns
	reindex                     // indexes everything in each run
	recheck                     // pushes all ids, then polls and answers for every item, changed or not
	graph                       // like recheck, but pushes a folder's files when it has polled the folder
	feed                        // indexes and deletes what has changed
	queuedFeed                  // pushes what has changed as MODIFIED, and polls
)

func (s strategy) String() string {
	return [...]string{"pushAndPoll", "reindex", "recheck", "graph", "feed", "queuedFeed"}[s]
}

// design is all that sets one correct connector apart from another.
type design struct {
	strategy strategy
	// labels are filled in turn, and the others swept. With one label, the connector deletes by id.
	labels  []string
	threads int
	// batches, shuffles and payloads say whether it lists in batches, in a new order each time, and with payloads.
	batches, shuffles, payloads bool
}

// connector is correct unless it has a bug.
type connector struct {
	design
	client
	server     *resttest.Server
	repository *repository
	bug        bug

	round   int // runs that have come to their end
	known   map[string]bool
	version atomic.Int64
	gaveUp  atomic.Bool
}

const mostTries = 8

func (c *connector) label() string { return c.labels[c.round%len(c.labels)] }

// run reports whether it came to its end. If not, it has removed nothing, and must be repeated.
func (c *connector) run() bool {
	c.gaveUp.Store(false)
	c.call(request{op: queue.OpUnreserve, label: c.label()})
	c.list()
	if c.strategy != reindex && c.strategy != feed {
		c.inThreads(func(int) { c.work() })
	}
	if c.gaveUp.Load() {
		return false
	}
	c.removeDeleted()
	if c.gaveUp.Load() {
		return false
	}
	c.round++
	return true
}

func (c *connector) inThreads(work func(thread int)) {
	var threads sync.WaitGroup
	for thread := range c.threads {
		threads.Go(func() { work(thread) })
	}
	threads.Wait()
}

func (c *connector) list() {
	ids := c.repository.ids()
	switch c.strategy {
	case feed, queuedFeed:
		ids = slices.Clone(c.repository.changed)
	case graph:
		ids = c.filesIn("")
	default:
	}
	if c.shuffles {
		c.repository.random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	}
	// A container goes first, so that no file makes it up under the default label.
	var folders, files []request
	for _, id := range ids {
		if c.repository.isFolder(id) {
			folders = append(folders, c.listing(id))
		} else {
			files = append(files, c.listing(id))
		}
	}
	c.callAll(folders)
	const pageSize = 5
	pages := slices.Collect(slices.Chunk(files, pageSize))
	c.inThreads(func(thread int) {
		for page := thread; page < len(pages); page += c.threads {
			c.callAll(pages[page])
		}
	})
}

func (c *connector) filesIn(folder string) []string {
	isElsewhere := func(id string) bool { return c.repository.documents[id].folder != folder }
	return slices.DeleteFunc(c.repository.ids(), isElsewhere)
}

func (c *connector) listing(id string) request {
	switch c.strategy {
	case reindex, feed:
		return c.indexOrDelete(id)
	case queuedFeed:
		return c.push(id, cloudsearch.PushModified)
	case pushAndPoll:
		r := c.push(id, "")
		r.hash = c.hashOf(id)
		return r
	default:
		return c.push(id, "")
	}
}

func (c *connector) hashOf(id string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(c.repository.documents[id].text)))
}

func (c *connector) push(id string, pushType cloudsearch.PushType) request {
	r := request{op: queue.OpPush, id: id, label: c.label(), pushType: pushType}
	if c.payloads {
		r.payload = "about " + id
	}
	return r
}

func (c *connector) indexOrDelete(id string) request {
	r := c.push(id, "")
	r.op, r.version = queue.OpDelete, fmt.Sprintf("%08d", c.version.Add(1))
	if d, exists := c.repository.documents[id]; exists {
		r.op, r.hash, r.text, r.folder = queue.OpIndex, c.hashOf(id), d.text, d.folder
		r.url = "https://files.example/" + id
	}
	return r
}

// work polls until the queue is empty, or has brought nothing new for long.
func (c *connector) work() {
	poll := request{op: queue.OpPoll, label: c.label()}
	if c.strategy == pushAndPoll || c.strategy == queuedFeed {
		poll.statuses = []cloudsearch.StatusCode{"ERROR", "MODIFIED", "NEW_ITEM"}
	}
	for range 15 + len(c.repository.documents) {
		var polled struct{ Items []cloudsearch.Item }
		if json.Unmarshal(c.call(poll).body, &polled) != nil || len(polled.Items) == 0 {
			return
		}
		for _, it := range polled.Items {
			c.process(it)
		}
	}
}

func (c *connector) process(it cloudsearch.Item) {
	_, wireID, _ := cloudsearch.SplitName(it.Name)
	id := cloudsearch.SlashedID(wireID)
	r := c.indexOrDelete(id)
	if stored, _, _ := it.Hashes(); r.op == queue.OpIndex && stored == r.hash && it.Status.Code == "ACCEPTED" {
		r = c.push(id, cloudsearch.PushNotModified)
	}
	c.call(r)
	if c.strategy == graph && c.repository.isFolder(id) {
		for _, file := range c.filesIn(id) {
			c.call(c.push(file, ""))
		}
	}
}

func (c *connector) removeDeleted() {
	if len(c.labels) > 1 {
		if c.round > 0 || len(c.labels) == 2 {
			c.sweep(c.labels[(c.round+len(c.labels)-1)%len(c.labels)])
		}
		return
	}
	if c.strategy != pushAndPoll && c.strategy != reindex {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(c.known)) {
		if r := c.indexOrDelete(id); r.op == queue.OpDelete && !c.call(r).mayPass() {
			delete(c.known, id)
		}
	}
	for id := range c.repository.documents {
		c.known[id] = true
	}
}

func (c *connector) sweep(label string) {
	got := c.call(request{op: queue.OpSweep, label: label})
	for {
		var operation cloudsearch.Operation
		if json.Unmarshal(got.body, &operation) != nil || operation.Done || operation.Name == "" {
			return
		}
		got = c.call(request{op: queue.OpRequest, id: operation.Name})
		if got.body != nil {
			c.server.Advance(4 * time.Hour)
		}
	}
}

// prepare returns the request as the bug leaves it, and whether it is to be sent.
func (c *connector) prepare(r request) (request, bool) {
	r.connector = "model"
	if c.bug.alter != nil {
		c.bug.alter(c, &r)
	}
	return r, c.bug.skips == nil || !c.bug.skips(c, r)
}

func (c *connector) call(r request) answer {
	r, wanted := c.prepare(r)
	if !wanted {
		return answer{status: -1}
	}
	return c.retry(r, c.send(r))
}

func (c *connector) callAll(requests []request) {
	var batch []request
	for _, r := range requests {
		if !c.batches {
			c.call(r)
		} else if r, wanted := c.prepare(r); wanted {
			batch = append(batch, r)
		}
	}
	if len(batch) > 0 {
		for i, got := range c.sendBatch(batch) {
			c.retry(batch[i], got)
		}
	}
}

// retry does not wait, since tests never sleep. It gives up before that would be no-backoff.
func (c *connector) retry(r request, got answer) answer {
	if c.bug.ignoresRefusals {
		return got
	}
	for try := 1; got.mayPass() && try < mostTries && !c.gaveUp.Load(); try++ {
		got = c.send(r)
	}
	if got.mayPass() {
		c.gaveUp.Store(true)
	}
	return got
}
