// Package script is the command language that the prompt, the keys, scripts, lessons and the control route share.
//
// Each command is a verb, with its syntax, its help and its code, in the file verbs_GROUP.go of its group in the
// manual. The list in verb.go names them all. The help, the completion and docs/commands.md are made from that list.
package script
