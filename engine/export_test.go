package engine

import (
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// AfterEachPowerCut is for tests that need packages which import this one. It makes calls in a store that setUp has
// prepared, and then gives check each store that a power cut could have left, with the number of answered calls.
func AfterEachPowerCut(t *testing.T, o Options, setUp func(*Engine), calls []Call, check func(*Engine, uint64)) {
	o.Dir = "store"
	cuts := cutAtEachWrite(vfs.NewCrashableMem(), func(disk vfs.FS, answered *atomic.Uint64) {
		o.disk = disk
		e := open(t, o)
		setUp(e)
		for _, c := range calls {
			entry, err := e.Do(c)
			must(t, err)
			answered.Store(entry.Seq)
		}
		must(t, e.Close())
	})
	for _, cut := range distinct(t, cuts) {
		o.disk = cut.disk
		e := open(t, o)
		check(e, cut.answered)
		must(t, e.Close())
	}
}
