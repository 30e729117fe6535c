package store_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

// killedFormat1 returns a store that the last release of format 1 wrote, and
// left behind during an import that had overwritten doc-00001. Its calls were:
// index folder; index doc-00001 and gone, which inherit folder's ACL; delete
// gone; three checkpoints; a push of held whose answer was dropped; a poll; fail folder.
func killedFormat1(t testing.TB) fs.FS { return openArchive(t, killedArchive) }

const killedArchive = "testdata/format-1-killed.zip"

func openArchive(t testing.TB, path string) fs.FS {
	archive, err := zip.OpenReader(path)
	must(t, err)
	t.Cleanup(func() { must(t, archive.Close()) })
	return archive
}

func wantMigrated(t *testing.T, e *engine.Engine) {
	t.Helper()
	equal(t, "census", checked(t, e), store.Census{Items: 3, Calls: 10})
	equal(t, "named records", read(t, e, allNamed), map[NamedKey]string{
		{Kind: NamedSchema, Scope: source, Name: ""}:               `{"objectDefinitions":[]}`,
		{Kind: NamedTraversal, Scope: source, Name: "traversal"}:   "B under way",
		{Kind: NamedCheckpoint, Scope: source, Name: "repository"}: "mine",
	})
	counts := read(t, e, func(v *engine.View) ([]store.Counts, error) { return v.Counts(source), nil })
	equal(t, "counts", counts, []store.Counts{
		{Queue: DefaultQueue, ByStatus: [...]int{Error: 1, NewItem: 1, Accepted: 1}, Reserved: 1},
	})
}

func TestAStoreOfFormat1IsMigrated(t *testing.T) {
	dir := copyWithout(t, killedFormat1(t), "nothing")
	e := open(t, store.Options{Dir: dir})
	wantMigrated(t, e)
	marker, err := os.ReadFile(filepath.Join(dir, store.MarkerName))
	must(t, err)
	equal(t, "format", strings.HasPrefix(string(marker), "indexq store, format 2\n"), true)
	equal(t, "the schema call", entryAt(t, e, 5).Call.Op, OpSchema)
	equal(t, "the traversal's call", entryAt(t, e, 6).Call.Op, OpTraversal)
	equal(t, "the push", entryAt(t, e, 8).Call.Facts(),
		Wire{Method: "POST", Note: "held, fault drop", Held: true, Fault: "drop", Dropped: true})
	equal(t, "processing errors", do(t, e, Call{Op: OpGet, ID: "folder"}).Found.ProcessingErrors,
		[]cloudsearch.ProcessingError{{Message: "broken"}})

	revert(t, e, 4, 5, 6, 7, 8, 9, 10)
	equal(t, "named records after an undo", len(read(t, e, allNamed)), 0)
	revert(t, e, 1, 2, 3)
	equal(t, "items after undoing all", checked(t, e).Items, 0)
}

func TestAStoreOfFormat1ThatLacksAFileIsRefused(t *testing.T) {
	const reopened = "testdata/format-1-reopened.zip" // closed after one push, then killed after another
	for name, c := range map[string]struct{ archive, without, want string }{
		"all logs":               {killedArchive, "*.log", "newest *.log"},
		"the newest log":         {killedArchive, "000004.log", "after number 10"},
		"an earlier log":         {killedArchive, "000002.log", "part of call 1"},
		"the manifest":           {killedArchive, "MANIFEST-*", "MANIFEST"},
		"all but the marker":     {killedArchive, "[^I]*", "marker.manifest"},
		"the marker":             {killedArchive, store.MarkerName, "partial copy"},
		"the log after a close":  {reopened, "*.log", "after number 1"},
		"the table of the close": {reopened, "*.sst", "000005"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyWithout(t, openArchive(t, c.archive), c.without)
			before := contentsOf(t, dir)
			if _, err := engine.Open(store.Options{Dir: dir}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
			equal(t, "the folder is unchanged", maps.Equal(before, contentsOf(t, dir)), true)
		})
	}
}

func TestAClosedStoreOfFormat1NeedsNoLog(t *testing.T) {
	closed := openArchive(t, "../../../testdata/format-1.zip")
	whole := checked(t, open(t, store.Options{Dir: copyWithout(t, closed, "nothing")}))
	equal(t, "census", checked(t, open(t, store.Options{Dir: copyWithout(t, closed, "*.log")})), whole)
}

func TestAStoreOfFormat1IsRefusedWithoutTheLogOfARunThatOnlyMergedTables(t *testing.T) {
	dir := copyWithout(t, openArchive(t, "../../../testdata/format-1.zip"), "nothing")
	options := store.PebbleOptions()
	db, err := pebble.Open(dir, options)
	must(t, err)
	must(t, db.Set([]byte{store.SpaceJournal}, nil, nil))
	must(t, db.Delete([]byte{store.SpaceJournal}, nil))
	must(t, db.Compact(t.Context(), []byte{0}, []byte{0xff}, false))
	must(t, db.Set([]byte{store.SpaceNote}, []byte("only in the log"), pebble.Sync))
	must(t, db.Close())
	_, err = engine.Open(store.Options{Dir: copyWithout(t, os.DirFS(dir), "*.log")})
	if err == nil || !strings.Contains(err.Error(), "newest *.log") {
		t.Errorf("got %v, want an error about the log", err)
	}
}

func TestAStoreOfFormat1OpensOnceTheLossOfItsLogIsAccepted(t *testing.T) {
	dir := copyWithout(t, killedFormat1(t), "000004.log")
	_, err := engine.Open(store.Options{Dir: dir})
	advised := regexp.MustCompile(`create the empty file (\S+)`).FindStringSubmatch(fmt.Sprint(err))
	if advised == nil {
		t.Fatalf("got %v, want advice to create a file", err)
	}
	must(t, os.WriteFile(filepath.Join(dir, advised[1]), nil, 0o600))
	wantMigrated(t, open(t, store.Options{Dir: dir}))
}

func TestPowerCutAtEachWriteOfTheMigration(t *testing.T) {
	t.Parallel()
	disk := vfs.NewCrashableMem()
	_, err := vfs.Clone(vfs.Default, disk, copyWithout(t, killedFormat1(t), "nothing"), "store", vfs.CloneSync)
	must(t, err)
	must(t, store.SyncFolder(disk, ""))
	cuts := cutAtEachWrite(disk, func(watched vfs.FS, _ *atomic.Uint64) {
		must(t, open(t, store.Options{}.On(watched)).Close())
	})
	for _, cut := range distinct(t, cuts) {
		e := open(t, store.Options{}.On(cut.disk))
		wantMigrated(t, e)
		must(t, e.Close())
	}
}
