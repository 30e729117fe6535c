package harness

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/text"
	"github.com/indexq/indexq/sim/script"
)

// record is a script that replays the calls behind a violation, with the story as its captions.
type record struct {
	script []byte
	err    error
}

func (p *playing) recordViolations(ctx context.Context) error {
	p.records = map[Check]record{}
	return p.store.app.Engine.Look(func(view *engine.View) error {
		for _, v := range p.violations {
			p.records[v.check] = p.recordOf(ctx, view, v)
		}
		return nil
	})
}

func (p *playing) recordOf(ctx context.Context, view *engine.View, v violation) record {
	focus := script.Focus{Misses: true, Captions: map[uint64][]string{}}
	// A finding may rest on any call. For the other checks, a few items tell the story in far fewer steps.
	if v.check != Finding && len(v.items) > 0 {
		focus.Source = v.items[0].Source
		for _, item := range v.items[:min(len(v.items), shownItems)] {
			if item.Source == focus.Source {
				focus.IDs = append(focus.IDs, item.ID)
			}
		}
	}
	for i, chapter := range p.story(&p.outcome, v) {
		firstCall := p.runs[i].firstCall
		focus.Captions[firstCall] = append(focus.Captions[firstCall], chapter...)
	}
	var out bytes.Buffer
	fmt.Fprintln(&out, "title", text.Word(fmt.Sprintf("Seed %d: %s", p.seed, v.check)))
	_, err := script.Record(ctx, &out, view, focus)
	fmt.Fprintln(&out, "say", text.Word(v.message))
	return record{out.Bytes(), err}
}

// save writes a record, over that of an earlier test with the same seed and check, and returns its path.
func (s *seedTest) save(r record, check Check) (string, error) {
	if r.err != nil {
		return "", r.err
	}
	path := filepath.Join(s.options.RecordDir, fmt.Sprintf("indexq-seed-%d-%s.iq", s.seed, check))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	if err := os.WriteFile(path, r.script, 0o644); err != nil {
		return "", err
	}
	return path, nil
}
