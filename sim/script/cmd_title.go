package script

var titleVerb = textVerb("title", Title, "Give a lesson or a demo its title.")
