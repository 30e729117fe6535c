package bench

import (
	"database/sql"
	"encoding/binary"
	"path/filepath"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	_ "github.com/mattn/go-sqlite3"
	"maragu.dev/goqite"
)

// BenchmarkSyncedInProcess counts cycles: a push, a poll and an index call, each synced.
func BenchmarkSyncedInProcess(b *testing.B) {
	e := open(b.TempDir())
	defer e.Close()
	indexq := shared("indexq", func(n int) int {
		accepted(e.Do(push(n, "A")))
		accepted(e.Do(index(accepted(e.Do(poll("A", 1))).Items()[0])))
		return 1
	})
	rates := race(b, indexq, goqiteQueue(b), barePebble(b))
	b.ReportMetric(rates["indexq"]/rates["goqite"], "goqite-ratio")
	b.ReportMetric(rates["indexq"]/rates["pebble"], "pebble-ratio")
}

func shared(name string, step func(int) int) contender {
	return contender{name, func() func(int) int { return step }}
}

func goqiteQueue(b *testing.B) contender {
	db, err := sql.Open("sqlite3", filepath.Join(b.TempDir(), "queue.db")+"?_journal=WAL&_sync=FULL&_timeout=5000")
	must(err)
	b.Cleanup(func() { must(db.Close()) })
	db.SetMaxOpenConns(1)
	_, err = db.Exec(`
		create table goqite (id text primary key default (lower(hex(randomblob(16)))),
			queue text not null, body blob not null,
			created text not null default (strftime('%Y-%m-%dT%H:%M:%fZ')), timeout text not null,
			received integer not null default 0, priority integer not null default 0);
		create index by_turn on goqite (queue, priority desc, created)`)
	must(err)
	queue := goqite.New(goqite.NewOpts{DB: db, Name: "A"})
	return shared("goqite", func(n int) int {
		must(queue.Send(b.Context(), goqite.Message{Body: []byte(message(n))}))
		received, err := queue.Receive(b.Context())
		must(err)
		if received == nil {
			return 0
		}
		must(queue.Delete(b.Context(), received.ID))
		return 1
	})
}

func message(n int) string { return id(n) + hashOf(id(n)) + payload }

type quiet struct{ pebble.Logger }

func (quiet) Infof(string, ...any) {}

// barePebble does the least that such a queue could: for each call it reads the
// item, and writes it with an index key, a counter and a journal key.
func barePebble(b *testing.B) contender {
	options := &pebble.Options{MemTableSize: 64 << 20, CacheSize: 256 << 20, Logger: quiet{pebble.DefaultLogger}}
	db, err := pebble.Open(b.TempDir(), options)
	must(err)
	b.Cleanup(func() { must(db.Close()) })
	var mu sync.Mutex
	var seq, head uint64
	numbered := func(space byte, n uint64) []byte { return binary.BigEndian.AppendUint64([]byte{space}, n) }
	call := func(n int, change func(*pebble.Batch) (id string)) {
		mu.Lock()
		seq++
		batch := db.NewBatch()
		item, value := []byte("i"+change(batch)), []byte(message(n))
		if _, closer, err := db.Get(item); err == nil {
			must(closer.Close())
		}
		must(batch.Set(item, value, nil))
		must(batch.Set([]byte("c"), numbered(0, seq), nil))
		must(batch.Set(numbered('j', seq), value, nil))
		must(db.ApplyNoSyncWait(batch, pebble.Sync))
		mu.Unlock()
		must(batch.SyncWait())
		must(batch.Close())
	}
	return shared("pebble", func(n int) int {
		var polled string
		call(n, func(batch *pebble.Batch) string {
			must(batch.Set(numbered('n', seq), []byte(id(n)), nil))
			return id(n)
		})
		call(n, func(batch *pebble.Batch) string {
			iter, err := db.NewIter(&pebble.IterOptions{LowerBound: numbered('n', head), UpperBound: []byte("o")})
			must(err)
			iter.First()
			polled, head = string(iter.Value()), binary.BigEndian.Uint64(iter.Key()[1:])+1
			must(batch.Delete(iter.Key(), nil))
			must(batch.Set([]byte("r"+polled), nil, nil))
			must(iter.Close())
			return polled
		})
		call(n, func(batch *pebble.Batch) string {
			must(batch.Delete([]byte("r"+polled), nil))
			must(batch.Set(numbered('a', seq), []byte(polled), nil))
			return polled
		})
		return 1
	})
}
