package engine

// EachGrave visits the deleted ids that retain a version.
//
// Deprecated: Use [View.EachDeleted].
func (v *View) EachGrave(visit func(Item)) error { return v.EachDeleted(visit) }
