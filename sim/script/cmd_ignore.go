package script

import (
	"cmp"
	"strings"

	"github.com/indexq/indexq/engine/doctor"
)

var ignoreVerb = &verb{
	name:     "ignore",
	operands: "NAME [off]",
	help:     "Hide the findings with this name. With off, show them again.",
	traits:   allowedInPast,
	keywords: append(lowerNames(doctor.Mistakes()), "off"),
	parse: func(a *args) action {
		mistake := choose(a, "finding", a.required("a finding's name"), doctor.Mistakes())
		ignore := !a.keyword("off")
		return func(x *execution) error {
			x.app.Doctor.Ignore(mistake, ignore)
			x.sayf("Ignored: %s.", cmp.Or(strings.Join(x.app.Doctor.Ignored(), ", "), "nothing"))
			return nil
		}
	},
}
