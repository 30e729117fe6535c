package debugger

import (
	"hash/fnv"
	"io"
	"math/rand/v2"

	"github.com/indexq/indexq/engine"
)

// draw returns a number in [0, 1) that depends only on the fault, on which call
// c is, and on how often that same call has come before. A stream of random
// numbers would hand them out in the order of arrival, which threads change.
func (f *activeFault) draw(c *engine.Call) float64 {
	id := identity(f.name(), c)
	f.repeats[id]++
	// The seed and the count are small numbers, so each is first spread over all its bits.
	const spread = 0x9e3779b97f4a7c15
	random := rand.NewPCG(id^f.Seed*spread, uint64(f.repeats[id])*spread)
	return float64(random.Uint64()>>11) / (1 << 53)
}

// identity hashes what a retry of c would share with it. It takes in the
// fault's name, so that two faults with one seed do not hit the same calls.
func identity(fault string, c *engine.Call) uint64 {
	hash := fnv.New64a()
	for _, part := range [...]string{fault, c.Name(), c.Source, c.ID, c.Queue} {
		_, _ = io.WriteString(hash, part+"\x00") // a hash cannot fail
	}
	return hash.Sum64()
}
