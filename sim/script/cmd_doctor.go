package script

import "github.com/indexq/indexq/engine/doctor"

var doctorVerb = &verb{
	name:   "doctor",
	help:   "Show the mistakes that the calls so far reveal, what was examined, and what could not be judged.",
	traits: printsList,
	parse: func(*args) action {
		return func(x *execution) error {
			verdict, err := showVerdict(x)
			x.result.Findings = verdict.Findings
			return err
		}
	},
}

// showVerdict adds the doctor's verdict to the result.
func showVerdict(x *execution) (doctor.Verdict, error) {
	verdict, err := x.app.Doctor.VerdictFor(x.source)
	if err == nil {
		x.result.Verdict = &verdict
		x.say(verdict.Lines()...)
	}
	return verdict, err
}
