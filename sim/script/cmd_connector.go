package script

var connectorVerb = &verb{
	name:     "connector",
	operands: "[NAME]",
	help:     "Make the calls that follow in a connector's name. Without NAME, make them in your own again.",
	traits:   silent | notInDemos,
	parse: func(a *args) action {
		name, _ := a.optional()
		return func(x *execution) error {
			x.connector = name
			return nil
		}
	},
}
