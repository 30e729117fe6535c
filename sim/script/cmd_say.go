package script

var sayVerb = textVerb("say", Say, "Show a text, as a step of its own.")
