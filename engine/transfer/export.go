package transfer

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
	"github.com/indexq/indexq/engine/text"
)

// WriteRecord writes an item, or what a deleted one retains, as a line of an export. It leaves out uploaded content.
func WriteRecord(w io.Writer, it queue.Item, document []byte, now queue.Time) error {
	r := recordOf(it, document, now)
	r.DropUpload()
	return text.WriteJSON(w, r)
}

// exporter writes lines, and keeps the first error in writing. The view keeps that in reading.
type exporter struct {
	*engine.View
	out *bufio.Writer
	err error
}

// write does nothing after an error, so that an export which lacks a line also lacks its end.
func (e *exporter) write(line any) {
	if e.err == nil && e.Err() == nil {
		e.err = text.WriteJSON(e.out, line)
	}
}

// items writes every item, oldest first, so that an import keeps the order. edit sees each line beforehand.
func (e *exporter) items(edit func(queue.Item, *record)) {
	for _, source := range e.Sources() {
		_ = e.Each(engine.Scan{Source: source, Order: engine.AgeOrder}, func(it queue.Item) bool {
			document, _ := e.Document(it)
			r := recordOf(it, document, e.Now)
			edit(it, &r)
			e.write(r)
			return e.err == nil
		})
	}
}

// Export writes every item as JSON Lines. warn hears what else the store holds.
func Export(w io.Writer, v *engine.View, warn func(message string)) error {
	var omitted []string
	omit := func(name string) {
		if !slices.Contains(omitted, name) {
			omitted = append(omitted, name)
		}
	}
	for _, kind := range []struct {
		queue.NamedKind
		name string
	}{
		{queue.NamedMember, "groups"}, {queue.NamedIdentity, "identities"}, {queue.NamedSchema, "schemas"},
		{queue.NamedCheckpoint, "checkpoints"}, {queue.NamedStrict, "settings"},
	} {
		_ = v.EachNamed(kind.NamedKind, func(queue.NamedKey, string) { omit(kind.name) })
	}
	if v.Settings != queue.DefaultSettings() {
		omit("settings")
	}
	_ = v.EachDeleted(func(queue.Item) { omit("deleted ids") })
	e := exporter{View: v, out: bufio.NewWriter(w)}
	e.items(func(_ queue.Item, r *record) {
		if cloudsearch.OrZero(r.Content).ContentDataRef != nil {
			omit("uploaded content")
		}
		r.DropUpload()
	})
	if len(omitted) > 0 {
		warn("the export leaves out the store's " + strings.Join(omitted, ", ") + "; export --full has them")
	}
	return cmp.Or(e.err, v.Err(), e.out.Flush())
}

// A full export has the lines of a plain one, and also lines about the store that are no items. The settings come
// first and an end mark last, so that an import can tell when one was cut short.

// storeLine is such a line.
type storeLine struct {
	Store storePart `json:"indexqStore"`
}

// storePart has one of its fields.
type storePart struct {
	Settings     []settingValue `json:"settings,omitempty"`
	Named        *namedRecord   `json:"record,omitempty"`
	IndexedAgain *itemName      `json:"indexedAgain,omitempty"`
	End          bool           `json:"end,omitempty"`
}

type itemName struct {
	Source string `json:"source"`
	ID     []byte `json:"id"`
}

type settingValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// namedRecord is a checkpoint, a schema, a group's member or the like. Text that is not UTF-8 goes in base64.
type namedRecord struct {
	Kind       string `json:"kind"`
	Scope      string `json:"scope,omitempty"`
	ScopeBytes []byte `json:"scopeBytes,omitempty"`
	Name       string `json:"name,omitempty"`
	NameBytes  []byte `json:"nameBytes,omitempty"`
	Value      string `json:"value,omitempty"`
	ValueBytes []byte `json:"valueBytes,omitempty"`
}

// ExportFull writes what an import needs to rebuild the store: besides the items, their uploaded content, deleted
// ids, settings, checkpoints, schemas, groups and identities. It leaves out the journal, the findings and the clock.
func ExportFull(w io.Writer, v *engine.View) error {
	e := exporter{View: v, out: bufio.NewWriter(w)}
	var settings []settingValue
	for _, setting := range queue.AllSettings() {
		settings = append(settings, settingValue{setting.String(), text.Duration(v.Settings[setting])})
	}
	e.write(storeLine{storePart{Settings: settings}})
	var identities IdentityHistory
	for _, kind := range queue.NamedKinds() {
		_ = v.EachNamed(kind, func(key queue.NamedKey, value string) {
			if kind == queue.NamedIdentity {
				former, _ := v.Named(queue.NamedKey{Kind: queue.NamedFormerIdentity, Name: key.Name})
				value = identities.Earliest(key, value, queue.FormerAddresses(former))
			}
			if kind != queue.NamedFormerIdentity { // which names documents by their numbers in this store
				e.write(namedLine(key, value))
			}
		})
	}
	e.items(func(it queue.Item, r *record) { identities.NoteItem(it, r.ACL) })
	for _, line := range identities.Later() {
		e.write(json.RawMessage(line))
	}
	// The deleted ids that retain no version differ in nothing from unknown ones.
	_ = v.EachDeleted(func(it queue.Item) { e.write(recordOf(it, nil, v.Now)) })
	e.write(storeLine{storePart{End: true}})
	return cmp.Or(e.err, v.Err(), e.out.Flush())
}

func namedLine(key queue.NamedKey, value string) storeLine {
	r := &namedRecord{Kind: key.Kind.String()}
	r.Scope, r.ScopeBytes = textOrBytes(key.Scope)
	r.Name, r.NameBytes = textOrBytes(key.Name)
	r.Value, r.ValueBytes = textOrBytes(value)
	return storeLine{storePart{Named: r}}
}

func textOrBytes(s string) (string, []byte) {
	if utf8.ValidString(s) {
		return s, nil
	}
	return "", []byte(s)
}

func (p storePart) forEngine() (queue.Record, error) {
	switch {
	case p.Settings != nil && p.Named == nil && p.IndexedAgain == nil:
		settings, err := parseSettings(p.Settings)
		return queue.Record{Settings: &settings}, err
	case p.Named != nil && p.Settings == nil && p.IndexedAgain == nil:
		change, err := p.Named.change()
		return queue.Record{Named: &change}, err
	case p.IndexedAgain != nil && p.Settings == nil && p.Named == nil:
		return queue.Record{IndexedAgain: &queue.ItemKey{Source: p.IndexedAgain.Source, ID: string(p.IndexedAgain.ID)}}, nil
	}
	return queue.Record{}, errors.New("indexqStore must hold one of settings, record, indexedAgain and end")
}

// parseSettings gives a setting that is not listed its default.
func parseSettings(values []settingValue) (queue.Settings, error) {
	settings := queue.DefaultSettings()
	for _, given := range values {
		setting, err := text.Choose("setting", given.Name, queue.AllSettings())
		if err != nil {
			return settings, err
		}
		settings[setting], err = text.ParseDuration(given.Value)
		if err != nil {
			return settings, err
		}
	}
	return settings, nil
}

func (r *namedRecord) change() (queue.NamedChange, error) {
	kinds := queue.NamedKinds()
	i := slices.IndexFunc(kinds, func(kind queue.NamedKind) bool { return kind.String() == r.Kind })
	if i < 0 {
		return queue.NamedChange{}, fmt.Errorf("%s is no kind of record that this indexq knows", text.Brief(r.Kind))
	}
	key := queue.NamedKey{
		Kind:  kinds[i],
		Scope: cmp.Or(r.Scope, string(r.ScopeBytes)),
		Name:  cmp.Or(r.Name, string(r.NameBytes)),
	}
	change := queue.NamedChange{Key: key, After: cmp.Or(r.Value, string(r.ValueBytes))}
	if key.Kind == queue.NamedSchema && change.After != "" {
		if _, _, err := cloudsearch.DecodeTolerant[cloudsearch.Schema]([]byte(change.After)); err != nil {
			return change, errors.New("its schema cannot be read: " + err.Error()) // wrapped, it would pass for the file's
		}
	}
	return change, nil
}
