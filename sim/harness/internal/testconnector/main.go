// Testconnector is a family of connectors for the tests of package harness: several correct strategies, variations
// on them, and bugs to plant. It imports only the standard library, so that it starts quickly.
//
//	testconnector STRATEGY [OPTION...]
package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// option is a variation or a bug.
type option string

// The variations, which are all correct.
const (
	threads     option = "threads"
	batches     option = "batches"
	crawlTime   option = "crawl-time" // in whole seconds
	opaqueIDs   option = "opaque-ids"
	pathIDs     option = "path-ids" // ids and URLs hold the repository's absolute path
	ownSource   option = "own-source"
	containers  option = "containers"
	noRetry     option = "no-retry"
	slowRetry   option = "slow-retry"
	retryAlways option = "retry-always"
	ownVersion  option = "own-version" // a delete repeats the version of the item, which rests on a guess
	modes       option = "modes"       // a file's mode decides its readers
	chunks      option = "chunks"      // a long file is several items
	stampedText option = "stamped-text"
	drafts      option = "drafts"     // of the change
	skipEmpty   option = "skip-empty" // which is correct under --without
	pushFirst   option = "push-first" // it indexes what the run before has pushed
	slowStart   option = "slow-start" // uses 50 ms of CPU first
)

// The bugs.
const (
	hashOfSize      option = "hash-of-size"
	hashOfStart     option = "hash-of-start"
	hashWithoutACL  option = "hash-without-acl"
	noDeletions     option = "no-deletions"
	saveFirst       option = "save-first"
	drop429         option = "drop-429"
	drop5xx         option = "drop-5xx"
	dropDeleteError option = "drop-delete-error"
	skipAfterRetry  option = "skip-after-retry"
	crashOnNotFound option = "crash-on-not-found"
	ignoreErrors    option = "ignore-errors"
	noIntentLog     option = "no-intent-log"
	clearFirst      option = "clear-first"
	skipFolders     option = "skip-folders"
	leakReservation option = "leak-reservation"
	indexNothing    option = "index-nothing"
	cutShort        option = "cut-short"
	pollOnce        option = "poll-once"
	neverUpload     option = "never-upload"
	followLinks     option = "follow-links" // and it takes the mode of the link
	countRuns       option = "count-runs"   // its version begins with the number of the run
	latin1          option = "latin-1"
	keepFirstText   option = "keep-first-text" // an edit is indexed with the text that the file had at first
	everyThirdRun   option = "every-third-run"
	loseOnce        option = "lose-once" // in the first run after the first, of all that share the file ONCE_FILE
	waitForEver     option = "wait-for-ever"
	keepOldChunks   option = "keep-old-chunks"
	keepEmptied     option = "keep-emptied"
	keepFolders     option = "keep-folders" // it looks for deletions only in the folders that it finds
	skipUnreadable  option = "skip-unreadable"
	skipRowOfPage   option = "skip-row-of-page"
	pageByOffset    option = "page-by-offset"
	stopAtBadPage   option = "stop-at-bad-page"
	writersRead     option = "writers-read"
	resumeAtOffset  option = "resume-at-offset"
	ignoreOperation option = "ignore-operation"
	newerOnly       option = "newer-only" // it takes a file as changed only if its time has risen
	noWaitForSweep  option = "no-wait-for-sweep"
	skipNewestFirst option = "skip-newest-first" // only a run from nothing overlooks some rows
)

func has(o option) bool { return slices.Contains(os.Args[2:], string(o)) }

var strategies = map[string]func() error{
	"ab":       twoLabels,
	"fresh":    freshLabel,
	"compare":  compareWithIndex,
	"manifest": manifest,
	"feed":     feed,
	"workers":  workers,
	"resume":   resume,
	// These are the --change, the --list and the --repo-server of the feed's own repository.
	"serve":  serveFeed,
	"change": changeFeed,
	"list":   listFeed,
}

func main() {
	log.SetFlags(0)
	if has(countRuns) {
		runNumber()
	}
	if has(slowStart) {
		spin(50 * time.Millisecond)
	}
	if err := strategies[os.Args[1]](); err != nil {
		log.Fatal(err)
	}
}

// spin works for so long. A pause in which another process has the core does not count.
func spin(d time.Duration) {
	for last := time.Now(); d > 0; {
		now := time.Now()
		d -= min(now.Sub(last), 50*time.Microsecond)
		last = now
	}
}

func statePath() string { return filepath.Join(os.Getenv("INDEXQ_STATE"), "state.json") }

func loadState[T any](state *T) error {
	saved, err := os.ReadFile(statePath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return errors.Join(err, json.Unmarshal(saved, state))
}

func saveState[T any](state T) error {
	encoded, err := json.Marshal(state)
	return errors.Join(err, os.WriteFile(statePath()+".new", encoded, 0o644), os.Rename(statePath()+".new", statePath()))
}

// each stops at the first error or, with threads, tries every element.
func each[T any](elements []T, do func(T) error) error {
	if !has(threads) {
		for _, element := range elements {
			if err := do(element); err != nil {
				return err
			}
		}
		return nil
	}
	errs := make([]error, len(elements))
	var running sync.WaitGroup
	for i, element := range elements {
		running.Go(func() { errs[i] = do(element) })
	}
	running.Wait()
	return errors.Join(errs...)
}
