package script

var captionVerb = &verb{
	name:     "caption",
	operands: "[TEXT]",
	help:     "Show a text together with the commands that follow. Without TEXT, remove it.",
	parse: func(a *args) action {
		caption, _ := a.optional()
		return narrating(a, Cue{Kind: Caption, Text: caption})
	},
}
