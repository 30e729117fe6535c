package engine

import "testing"

func allNamed(v *View) (map[NamedKey]string, error) {
	all := map[NamedKey]string{}
	for _, kind := range NamedKinds() {
		if err := v.EachNamed(kind, func(key NamedKey, value string) { all[key] = value }); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func TestNamedRecords(t *testing.T) {
	for _, c := range []struct {
		key           NamedKey
		value         string
		outlivesReset bool
	}{
		{key: NamedKey{NamedCheckpoint, source, "schema"}, value: "hello"},
		{key: NamedKey{NamedSchema, source, ""}, value: "{}"},
		{key: NamedKey{NamedTraversal, source, "traversal"}, value: "A"},
		{key: NamedKey{NamedMember, "staff@example.com", "ann@example.com"}, value: present},
		{key: NamedKey{NamedIdentity, "", "identitysources/s/users/ann"}, value: "ann@example.com"},
		{key: NamedKey{NamedStrict, "", ""}, value: present, outlivesReset: true},
	} {
		t.Run(c.key.Kind.String(), func(t *testing.T) {
			e := open(t, Options{})
			none, stored := map[NamedKey]string{}, map[NamedKey]string{c.key: c.value}
			entry := do(t, e, c.key.Call(c.value))
			equal(t, "name in the journal", entryAt(t, e, entry.Seq).Call.Name(), c.key.Kind.String())
			equal(t, "stored", read(t, e, allNamed), stored)

			removal := do(t, e, c.key.Call(""))
			equal(t, "removed", read(t, e, allNamed), none)
			equal(t, "rewound", read(t, e, func(v *View) (map[NamedKey]string, error) {
				then, err := v.Rewind(t.Context(), entry.Seq)
				must(t, err)
				return allNamed(then)
			}), stored)
			revert(t, e, removal.Seq)
			equal(t, "restored", read(t, e, allNamed), stored)

			do(t, e, Call{Op: OpReset})
			equal(t, "left by a reset", len(read(t, e, allNamed)) == 1, c.outlivesReset)
			imported := do(t, e, importingOne(Record{Named: &NamedChange{Key: c.key, After: c.value}}))
			equal(t, "imported", read(t, e, allNamed), stored)
			equal(t, "imported items", imported.Count, 0)
		})
	}
}
