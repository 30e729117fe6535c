package transfer

import (
	"bufio"
	"cmp"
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

// Export writes every item as JSON Lines, oldest first, so that an import keeps the order.
// warn hears what else the store holds.
func Export(w io.Writer, v *engine.View, warn func(message string)) error {
	out := bufio.NewWriter(w)
	hasUploads := false
	err := eachItem(v, func(it queue.Item, document []byte) error {
		r := recordOf(it, document, v.Now)
		hasUploads = hasUploads || cloudsearch.OrZero(r.Content).ContentDataRef != nil
		r.DropUpload()
		return text.WriteJSON(out, r)
	})
	omitted, omittedErr := besideItems(v)
	if hasUploads {
		omitted = append(omitted, "uploaded content")
	}
	if len(omitted) > 0 {
		warn("the export leaves out the store's " + strings.Join(omitted, ", ") + "; export --full has them")
	}
	return cmp.Or(err, omittedErr, out.Flush())
}

// besideItems names the kinds of things that the store holds, and that only a full export has.
func besideItems(v *engine.View) (names []string, err error) {
	note := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, kind := range []struct {
		queue.NamedKind
		name string
	}{
		{queue.NamedMember, "groups"}, {queue.NamedIdentity, "identities"}, {queue.NamedSchema, "schemas"},
		{queue.NamedCheckpoint, "checkpoints"}, {queue.NamedStrict, "settings"},
	} {
		err = cmp.Or(err, v.EachNamed(kind.NamedKind, func(queue.NamedKey, string) { note(kind.name) }))
	}
	if v.Settings != queue.DefaultSettings() {
		note("settings")
	}
	err = cmp.Or(err, v.EachDeleted(func(queue.Item) { note("deleted ids") }))
	return names, err
}

func eachItem(v *engine.View, visit func(it queue.Item, document []byte) error) (err error) {
	for _, source := range v.Sources() {
		scanErr := v.Each(engine.Scan{Source: source, Order: engine.AgeOrder}, func(it queue.Item) bool {
			var document []byte
			document, err = v.Document(it)
			if err == nil {
				err = visit(it, document)
			}
			return err == nil
		})
		if err != nil || scanErr != nil {
			return cmp.Or(err, scanErr)
		}
	}
	return nil
}

// A full export has the lines of a plain one, and also lines about the store that are no items. The settings come
// first and an end mark last, so that an import can tell when one was cut short.

// storeLine is such a line.
type storeLine struct {
	Store storePart `json:"indexqStore"`
}

// storePart has one of its fields.
type storePart struct {
	Settings []settingValue `json:"settings,omitempty"`
	Named    *namedRecord   `json:"record,omitempty"`
	End      bool           `json:"end,omitempty"`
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
// warn hears of identities whose earlier mapping it cannot carry.
func ExportFull(w io.Writer, v *engine.View, warn func(message string)) error {
	out := bufio.NewWriter(w)
	parts, err := storeParts(v)
	formerErr := v.EachNamed(queue.NamedFormerIdentity, func(key queue.NamedKey, _ string) {
		warn("the mapping of " + text.Brief(key.Name) + " has changed. An import of this export gives all items the " +
			"present one, as if they had been indexed again; indexq copy keeps the earlier one")
	})
	if err := cmp.Or(err, formerErr); err != nil {
		return err
	}
	for _, part := range parts {
		if err := text.WriteJSON(out, storeLine{part}); err != nil {
			return err
		}
	}
	err = eachItem(v, func(it queue.Item, document []byte) error {
		return text.WriteJSON(out, recordOf(it, document, v.Now))
	})
	if err != nil {
		return err
	}
	if err := writeDeleted(out, v); err != nil {
		return err
	}
	return cmp.Or(text.WriteJSON(out, storeLine{storePart{End: true}}), out.Flush())
}

func storeParts(v *engine.View) ([]storePart, error) {
	var settings []settingValue
	for _, setting := range queue.AllSettings() {
		settings = append(settings, settingValue{setting.String(), text.Duration(v.Settings[setting])})
	}
	parts := []storePart{{Settings: settings}}
	for _, kind := range queue.NamedKinds() {
		if kind == queue.NamedFormerIdentity {
			continue // it names documents by their numbers in this store; an import counts as indexing them again
		}
		err := v.EachNamed(kind, func(key queue.NamedKey, value string) {
			r := &namedRecord{Kind: kind.String()}
			r.Scope, r.ScopeBytes = textOrBytes(key.Scope)
			r.Name, r.NameBytes = textOrBytes(key.Name)
			r.Value, r.ValueBytes = textOrBytes(value)
			parts = append(parts, storePart{Named: r})
		})
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func textOrBytes(s string) (string, []byte) {
	if utf8.ValidString(s) {
		return s, nil
	}
	return "", []byte(s)
}

// writeDeleted writes the deleted ids that still retain a version. The others differ in nothing from unknown ids.
func writeDeleted(w io.Writer, v *engine.View) (err error) {
	scanErr := v.EachDeleted(func(it queue.Item) {
		if err == nil {
			err = WriteRecord(w, it, nil, v.Now)
		}
	})
	return cmp.Or(err, scanErr)
}

func (p storePart) forEngine() (queue.Record, error) {
	switch {
	case p.Settings != nil && p.Named == nil:
		settings, err := parseSettings(p.Settings)
		return queue.Record{Settings: &settings}, err
	case p.Named != nil && p.Settings == nil:
		change, err := p.Named.change()
		return queue.Record{Named: &change}, err
	}
	return queue.Record{}, errors.New("indexqStore must hold one of settings, record and end")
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
