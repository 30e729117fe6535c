package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

var unfinished = []string{"ERROR", "MODIFIED", "NEW_ITEM"}

// indexOrRemove makes one item as the repository has it.
func (r repository) indexOrRemove(id, label string) error {
	if d, exists := r[id]; exists {
		return index(d, label)
	}
	if has(noDeletions) {
		return nil
	}
	return remove(id)
}

// repairErrors indexes again what failed in processing.
func (r repository) repairErrors() error {
	if has(ignoreErrors) {
		return nil
	}
	return drain("", []string{"ERROR"}, func(it item) error { return r.indexOrRemove(it.id(), "") })
}

// twoLabels pushes hashes under one label, indexes what has changed, and sweeps the other.
func twoLabels() error {
	label := "A"
	documents, err := readRepository()
	if err := errors.Join(err, loadState(&label)); err != nil {
		return err
	}
	old := map[string]string{"A": "B", "B": "A"}[label]
	if _, err := call(http.MethodPost, itemsPath()+":unreserve", object{"queue": label}); err != nil {
		return err
	}
	if has(containers) {
		documents[rootContainer] = document{ID: rootContainer, Title: "Everything"}
		if err := index(documents[rootContainer], label); err != nil {
			return err
		}
	}
	if has(loseOnce) && label == "B" && os.Remove(os.Getenv("ONCE_FILE")) == nil {
		delete(documents, documents.sorted()[0].ID)
	}
	if err := pushAll(documents.sorted(), label); err != nil {
		return err
	}
	update := func(it item) error { return documents.indexOrRemove(it.id(), label) }
	if err := drain(label, unfinished, update); err != nil {
		return err
	}
	if has(leakReservation) {
		_, _ = poll(label, "ACCEPTED")
	}
	if err := sweep(old); err != nil {
		return err
	}
	return saveState(old)
}

// freshLabel indexes everything under a new label, and sweeps all the labels that it has used before.
func freshLabel() error {
	var used []string
	documents, err := readRepository()
	label := fmt.Sprint("run-", time.Now().UnixNano())
	if err := errors.Join(err, loadState(&used), saveState(append(used, label))); err != nil {
		return err
	}
	steps := []func() error{
		func() error { return each(documents.sorted(), func(d document) error { return index(d, label) }) },
		func() error { return each(used, sweep) },
	}
	if has(clearFirst) {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return saveState([]string{label})
}

// compareWithIndex keeps no state: it lists the index, and indexes or deletes by id what differs.
func compareWithIndex() error {
	documents, readErr := readRepository()
	indexed, err := listIndex()
	if err := errors.Join(readErr, err); err != nil {
		return err
	}
	wrong := map[string]bool{}
	for id := range documents {
		wrong[id] = true
	}
	var runs int
	if has(everyThirdRun) {
		_ = loadState(&runs)
		_ = saveState(runs + 1)
	}
	for _, it := range indexed {
		d, exists := documents[it.id()]
		differs := it.Content.Hash != d.hash() && (!has(everyThirdRun) || runs%3 == 0)
		wrong[it.id()] = !exists || it.Status.Code == "ERROR" || differs
	}
	if has(skipNewestFirst) && len(indexed) == 0 {
		delete(wrong, "row:1/0")
	}
	maps.DeleteFunc(wrong, func(_ string, isWrong bool) bool { return !isWrong })
	return each(slices.Sorted(maps.Keys(wrong)), func(id string) error { return documents.indexOrRemove(id, "") })
}

// manifest remembers the hash of what it has indexed. It first notes which items it is about to touch, so that a run
// that is killed leaves no item that it does not know of.
func manifest() error {
	known := map[string]string{}
	documents, err := readRepository()
	if err := errors.Join(err, loadState(&known)); err != nil {
		return err
	}
	hashes := map[string]string{}
	for id, d := range documents {
		hashes[id] = d.hash()
	}
	ids := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(known)), maps.Keys(hashes))))
	changed := slices.DeleteFunc(slices.Compact(ids), func(id string) bool {
		return known[id] == hashes[id] || documents.overlooks(id, known[id])
	})
	for _, id := range changed {
		known[id] = "unknown"
	}
	switch {
	case has(saveFirst):
		err = saveState(hashes)
	case !has(noIntentLog):
		err = saveState(known)
	}
	if err == nil {
		err = each(changed, func(id string) error { return documents.indexOrRemove(id, "") })
	}
	if err != nil {
		return err
	}
	return errors.Join(saveState(hashes), documents.repairErrors())
}

// overlooks holds the bugs by which a manifest misses a change.
func (r repository) overlooks(id, knownHash string) bool {
	d, exists := r[id]
	inSameFolder := func(other document) bool { return path.Dir(other.ID) == path.Dir(id) }
	_, hasFirstChunk := r[strings.TrimRight(id, "0123456789")+"0"]
	return has(keepOldChunks) && !exists && hasFirstChunk ||
		has(keepEmptied) && exists && d.Text == "" && knownHash != "" ||
		has(keepFolders) && !exists && !slices.ContainsFunc(r.sorted(), inSameFolder) ||
		has(newerOnly) && exists && knownHash != "unknown" && d.hash() < knownHash
}

// resume indexes everything under one label and sweeps the other. It saves its place after each item, and goes on from
// there after a crash.
func resume() error {
	place := struct {
		Label, After string
		Offset       int
	}{Label: "A"}
	documents, err := readRepository()
	if err := errors.Join(err, loadState(&place)); err != nil {
		return err
	}
	for n, d := range documents.sorted() {
		if has(resumeAtOffset) && n < place.Offset {
			continue
		}
		// What lies before the place is indexed again unless it has the label, since it may be new there.
		if !has(resumeAtOffset) && d.ID <= place.After && hasLabel(d.ID, place.Label) {
			continue
		}
		place.After, place.Offset = d.ID, n+1
		if err := index(d, place.Label); err != nil {
			return err
		}
		if err := saveState(place); err != nil {
			return err
		}
	}
	old := map[string]string{"A": "B", "B": "A"}[place.Label]
	if err := sweep(old); err != nil {
		return err
	}
	place.Label, place.After, place.Offset = old, "", 0
	return saveState(place)
}

func hasLabel(id, label string) bool {
	found, err := call(http.MethodGet, itemPath(id), nil)
	return err == nil && found.Queue == label
}

// feed follows the events after its cursor.
func feed() error {
	var cursor int
	events, err := readFeed()
	if err := errors.Join(err, loadState(&cursor)); err != nil {
		return err
	}
	if has(saveFirst) {
		if err := saveState(len(events)); err != nil {
			return err
		}
	}
	var changed []string
	for _, event := range events[cursor:] {
		changed = append(changed, event.ID)
	}
	slices.Sort(changed)
	documents := replay(events)
	if cursor == 0 && has(crashOnNotFound) { // so that this bug needs a fault
		changed = slices.Sorted(maps.Keys(documents))
	}
	update := func(id string) error { return documents.indexOrRemove(id, "") }
	if err := each(slices.Compact(changed), update); err != nil {
		return err
	}
	return errors.Join(saveState(len(events)), documents.repairErrors())
}

// workers pushes hashes, and then answers every item that polls return, as the SDK's ListingConnector does. It hands
// back an item that it cannot index, and waits for its backoff. Without accepted-hold it polls for ever.
func workers() error {
	documents, err := readRepository()
	if err == nil && has(pushFirst) {
		err = drain("", nil, func(it item) error { return documents.answer(it, 1) })
		return cmp.Or(err, pushAll(documents.sorted(), ""))
	}
	if err == nil {
		err = pushAll(documents.sorted(), "")
	}
	for pass := 0; err == nil; pass++ {
		err = drain("", nil, func(it item) error { return documents.answer(it, pass) })
		if err != nil {
			break
		}
		indexed, err := listIndex()
		if err != nil || !slices.ContainsFunc(indexed, func(it item) bool { return it.Status.Code == "ERROR" }) {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

func (r repository) answer(it item, pass int) error {
	if _, exists := r[it.id()]; exists && it.Status.Code == "ACCEPTED" {
		return push(it.id(), object{"type": "NOT_MODIFIED"})
	}
	err := r.indexOrRemove(it.id(), "")
	if err != nil && pass == 0 {
		return push(it.id(), object{"type": "REPOSITORY_ERROR"})
	}
	return err
}
