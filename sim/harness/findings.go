package harness

import (
	"slices"
	"strings"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
)

// confirmedBy holds the findings that a repository's own changes can bring about, such as a real bulk deletion. The
// doctor cannot tell, but a test can: each counts only if the check that measures its harm has failed too.
var confirmedBy = map[string]Check{
	doctor.MassSweep.String():      RemovedWhileLive,
	doctor.FlappingItem.String():   RemovedWhileLive,
	doctor.ForgottenItems.String(): Extra,
}

// faultsExplain reports whether faults may have led a correct connector to a finding. Every seed also plays its rounds
// with no fault, so a finding that needs none is not lost. Where a fault does harm, the other checks measure it.
func faultsExplain(faults []fault, f doctor.Finding) bool {
	switch f.Name {
	case doctor.DroppedLabel.String(), doctor.AcceptedUnindexed.String():
		return false // the call that shows these is wrong in itself, whatever led to it
	case doctor.UnawaitedSweep.String():
		return slices.ContainsFunc(faults, func(f fault) bool { return f.fault != slowSweep })
	}
	return len(faults) > 0
}

// findings divides the doctor's findings into those that count and those that a fault explains.
func (p *playing) findings() (counted, explained []doctor.Finding, err error) {
	v, err := p.store.app.Doctor.Verdict()
	for _, f := range v.Without(p.options.IgnoredFindings...).Findings {
		check, needsConfirming := confirmedBy[f.Name]
		switch {
		case needsConfirming && p.violation(check) == nil:
		case faultsExplain(p.history.faults, f):
			explained = append(explained, f)
		default:
			counted = append(counted, f)
		}
	}
	return counted, explained, err
}

func (p *playing) judgeFindings() error {
	counted, explained, err := p.findings()
	for _, f := range explained {
		p.seen.explained = append(p.seen.explained, f.Name)
	}
	if len(counted) == 0 {
		return err
	}
	v := violation{check: Finding, findings: counted, details: doctor.Lines(counted)}
	var names []string
	for _, f := range counted {
		names = append(names, f.Name)
		for _, id := range f.Items {
			v.items = append(v.items, engine.ItemKey{Source: f.Source, ID: id})
		}
	}
	slices.Sort(names)
	v.message = "The doctor found " + strings.Join(slices.Compact(names), ", ") + "."
	p.violations = append(p.violations, v)
	return err
}
