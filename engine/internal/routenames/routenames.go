// Package routenames carries the names of the server's routes to the filter syntax. The server imports the filters,
// so they cannot import its list of routes. It registers the names instead, as image formats do.
package routenames

import "slices"

var names []string

// Register adds a name. Call it only while packages are initialized.
func Register(name string) {
	if !slices.Contains(names, name) {
		names = append(names, name)
	}
}

// All returns the names, in the order of their registration.
func All() []string { return slices.Clone(names) }
