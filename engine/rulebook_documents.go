package engine

// DocumentRules is a set of the rules about documents: their metadata (M),
// access (A), schemas (S) and queries (Q). The bits are stored: add only at the end.
type DocumentRules uint64

// The document rules, by the ids that users see.
const (
	M1 DocumentRules = 1 << iota
	M2
	M3
	M4
	M5
	M6
	M7
	M8
	M9
	A1
	A2
	A3
	A4
	A5
	A6
	A7
	A8
	A9
	A10
	A11
	S1
	S2
	S3
	S4
	S5
	S6
	S7
	S8
	S9
	S10
	S11
	S12
	S13
	Q1
	Q2
	Q3
	Q4
	Q5
	Q6
	// AllDocumentRules holds every document rule.
	AllDocumentRules = Q6<<1 - 1
)

// Has reports whether the set holds any of other.
func (r DocumentRules) Has(other DocumentRules) bool { return r&other != 0 }

// List returns the rules of the set in the book's order.
func (r DocumentRules) List() []Rule { return rulesIn(documentRulebook[:], uint64(r)) }

// IDs returns the ids of the rules of the set, and never nil.
func (r DocumentRules) IDs() []string { return ruleIDs(r.List()) }

var documentRulebook = [...]Rule{
	{ID: "M1"},
	{ID: "M2"},
	{ID: "M3"},
	{ID: "M4"},
	{ID: "M5"},
	{ID: "M6"},
	{ID: "M7"},
	{ID: "M8"},
	{ID: "M9"},
	{ID: "A1"},
	{ID: "A2"},
	{ID: "A3"},
	{ID: "A4"},
	{ID: "A5"},
	{ID: "A6"},
	{ID: "A7"},
	{ID: "A8"},
	{ID: "A9"},
	{ID: "A10"},
	{ID: "A11"},
	{ID: "S1"},
	{ID: "S2"},
	{ID: "S3"},
	{ID: "S4"},
	{ID: "S5"},
	{ID: "S6"},
	{ID: "S7"},
	{ID: "S8"},
	{ID: "S9"},
	{ID: "S10"},
	{ID: "S11"},
	{ID: "S12"},
	{ID: "S13"},
	{ID: "Q1"},
	{ID: "Q2"},
	{ID: "Q3"},
	{ID: "Q4"},
	{ID: "Q5"},
	{ID: "Q6"},
}
