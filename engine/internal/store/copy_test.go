package store_test

import (
	"bufio"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/indexq/indexq/engine/internal/store"
	. "github.com/indexq/indexq/engine/queue"
)

func TestACopyMadeDuringALargeCallHoldsTheStoreBeforeIt(t *testing.T) {
	e := open(t, store.Options{})
	do(t, e, importing(store.PartSize+10, nil))
	do(t, e, Call{Op: OpPoll, Queue: "B"})
	must(t, e.WriteNotes([]store.Note{{Key: "finding", Value: []byte("kept")}}))
	want := describe(t, e)
	var stream bytes.Buffer
	do(t, e, Call{Op: OpReset, Progress: func(int, int) { must(t, e.WriteCopy(t.Context(), &stream)) }})

	dir := filepath.Join(t.TempDir(), "new", "copy")
	must(t, store.ReadCopy(dir, &stream))
	copied := open(t, store.Options{Dir: dir, MustExist: true})
	equal(t, "items", describe(t, copied), want)
	equal(t, "notes", countKeys(t, copied, store.SpaceNote), 1)
	revert(t, copied, 1, 2)
}

func TestABadCopyLeavesNoStore(t *testing.T) {
	e := open(t, store.Options{})
	do(t, e, Call{Op: OpPush, ID: "a", Payload: "payload"})
	var stream bytes.Buffer
	must(t, e.WriteCopy(t.Context(), &stream))
	whole := stream.Bytes()
	for name, c := range map[string]struct {
		stream []byte
		holds  []string
		want   string
	}{
		"empty":           {nil, nil, "begins with"},
		"another format":  {[]byte("indexq copy, format 3\n"), nil, "of this version"},
		"cut in a value":  {whole[:len(whole)/2], nil, "breaks off"},
		"without its end": {whole[:len(whole)-6], nil, "breaks off"},
		"a changed byte":  {bytes.Replace(whole, []byte("payload"), []byte("pAyload"), 1), nil, "checksum"},
		"a folder in use": {whole, []string{"thesis.tex"}, "not empty"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for _, name := range c.holds {
				must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
			}
			if err := store.ReadCopy(dir, bytes.NewReader(c.stream)); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error with %q", err, c.want)
			}
			if names, err := store.ListFolder(vfs.Default, dir); err != nil || !slices.Equal(names, c.holds) {
				t.Errorf("the folder holds %q, want %q (%v)", names, c.holds, err)
			}
		})
	}
}

// FuzzCopy checks that a stream either becomes a store's folder or leaves nothing.
func FuzzCopy(f *testing.F) {
	e := open(f, store.Options{})
	do(f, e, Call{Op: OpPush, ID: "a"})
	var whole bytes.Buffer
	must(f, e.WriteCopy(f.Context(), &whole))
	f.Add(whole.Bytes())
	f.Fuzz(func(t *testing.T, stream []byte) {
		disk := vfs.NewMem()
		copyErr := store.ReadCopyOnto(disk, "copy", bufio.NewReader(bytes.NewReader(stream)))
		names, err := store.ListFolder(disk, "copy")
		must(t, err)
		equal(t, "the folder holds files", len(names) > 0, copyErr == nil)
	})
}
