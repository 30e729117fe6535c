// Package script is the command language that the prompt, the keys, scripts, lessons and the control route share.
//
// Each command is a verb in a file cmd_NAME.go, with its syntax, its help and its code, and one line in verbs.go.
// The help, the completion and docs/commands.md are made from that list.
package script
