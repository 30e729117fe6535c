package queue

var documentRulebook []Rule

// DocumentRules is a set of the rules about documents: their metadata (M), access (A), schemas (S) and queries (Q).
type DocumentRules uint64

// documentRule adds a rule to the book, and gives it the next bit.
func documentRule(id, evidence, text string) DocumentRules {
	documentRulebook = append(documentRulebook, Rule{id, evidence, text})
	return 1 << (len(documentRulebook) - 1)
}

// Has reports whether the set holds any of other.
func (r DocumentRules) Has(other DocumentRules) bool { return r&other != 0 }

// List returns the rules of the set in the book's order.
func (r DocumentRules) List() []Rule { return rulesIn(documentRulebook, uint64(r)) }

// IDs returns the ids of the rules of the set, and never nil.
func (r DocumentRules) IDs() []string { return ruleIDs(r.List()) }

// The document rules, by the ids that users see. Their bits are stored: add only at the end.
var (
	M1 = documentRule("M1", "documented; no type assumed",
		"A CONTENT_ITEM cannot be a container or an ACL parent; a CONTAINER_ITEM or a VIRTUAL_CONTAINER_ITEM can. "+
			"Search leaves out virtual containers. An item with no type can be both found and a parent.")
	M2 = documentRule("M2", "documented",
		"A union takes one member at most: content is inline or uploaded, a principal has one form, and a property has "+
			"values of one type.")
	M3 = documentRule("M3", "documented; observed",
		"Content must name its format: HTML, TEXT or RAW. HTML and TEXT must be UTF-8. RAW may be any bytes, and if "+
			"search cannot read them it still finds the metadata.")
	M4 = documentRule("M4", "observed; the language assumed",
		"Get returns `contentLanguage` as it was sent. If none was, HTML and TEXT content is reported as `en`, and "+
			"anything else has no language.")
	M5 = documentRule("M5", "documented for Google's APIs; observed",
		"Times are returned in UTC, ending in Z, with 0, 3, 6 or 9 decimals. A time, title or MIME type that was not "+
			"sent stays empty.")
	M6 = documentRule("M6", "documented",
		"Metadata is limited to 2,048 characters for title and URL, 256 for MIME type and object type, and 32 for the "+
			"language; to 100 keywords of 8,192 characters; to 1,000 interactions; and to 10 context attributes with 10 "+
			"values each, of 32 characters. An attribute's name is an ASCII letter, then letters or digits. Quality runs "+
			"from 0 to 1.")
	M7 = documentRule("M7", "documented",
		"An index call is refused if the item is over 50 MB, its metadata or its structured data is over 0.5 MB, or "+
			"its containers are nested over 32 deep. Search reads no more than 1 MB of a field and 10 MB of an item.")
	M8 = documentRule("M8", "assumed",
		"A fault that shows in the request and the schema refuses the call. A fault that involves other items lets the "+
			"call succeed and then fails the item under I5; only too great a depth is refused. The child of a CONTENT_ITEM "+
			"fails with MALFORMED_REQUEST. Search leaves out a failed item.")
	M9 = documentRule("M9", "documented",
		"A processing error has a message, the fields at fault and one of four codes: MALFORMED_REQUEST, "+
			"UNSUPPORTED_CONTENT_FORMAT, INDIRECT_BROKEN_ACL or ACL_CYCLE.")
	A1 = documentRule("A1", "documented",
		"A principal is a Google user, a Google group, the whole domain, an external user "+
			"(`identitysources/S/users/ID`) or an external group (`identitysources/S/groups/ID`).")
	A2 = documentRule("A2", "documented; nesting, case and the code assumed",
		"An external id stands for nobody until it is mapped to a person. If the mapping changes, an item keeps the "+
			"old one until it is indexed again. Groups may hold groups, and the case of an address does not matter. A "+
			"Google user or group that does not exist is refused, unless the call sets `allowUnknownGsuitePrincipals`, and "+
			"then stands for nobody. Here every address exists, and nothing else.")
	A3 = documentRule("A3", "documented; observed",
		"An item's own verdict on a person is deny if a denied reader matches, otherwise permit if a reader matches, "+
			"otherwise indeterminate. So a denied group outweighs a named reader. Being an owner gives no access.")
	A4 = documentRule("A4", "documented",
		"An ACL may have up to 1,000 readers, 100 denied readers and 5 owners, among them up to 100 external users and "+
			"groups. It may have no readers.")
	A5 = documentRule("A5", "documented; the refusal assumed",
		"`inheritAclFrom` takes an item's full name, and needs an `aclInheritanceType`. One without the other is "+
			"refused.")
	A6 = documentRule("A6", "documented; sources disagree",
		"The child's inheritance type joins its own verdict with the joined verdict of its parent. CHILD_OVERRIDE "+
			"takes the child's and PARENT_OVERRIDE the parent's, each falling back on the other if it is indeterminate. "+
			"BOTH_PERMIT permits only if both do, and otherwise denies. Only a final permit gives access. Comments in "+
			"Google's SDK say that the parent's type decides instead.")
	A7 = documentRule("A7", "documented; the count assumed",
		"An index call is refused if its chain of inheritance has over 20 levels, the item included.")
	A8 = documentRule("A8", "documented; the status assumed",
		"When an ACL parent is deleted, every item that inherits from it, at any depth, is hidden from everyone, even "+
			"from its own readers. Those items stay stored, with the same status.")
	A9 = documentRule("A9", "assumed",
		"An ACL parent that has not been indexed hides its children as in A8. Naming it does not create it. Once it is "+
			"indexed, they can be read again.")
	A10 = documentRule("A10", "codes documented; details assumed",
		"Items whose inheritance runs in a circle fail with ACL_CYCLE, and items that inherit from them with "+
			"INDIRECT_BROKEN_ACL. Each stays ERROR until it is indexed again.")
	A11 = documentRule("A11", "documented",
		"Containment and inheritance are separate: a container gives its items no readers, and deleting an ACL parent "+
			"does not delete its children.")
	S1 = documentRule("S1", "documented; observed",
		"An update replaces the whole schema, or with `validateOnly` checks it and stores nothing. Reading it returns "+
			"what was sent.")
	S2 = documentRule("S2", "documented; observed",
		"The name of an object or a property begins with an ASCII letter, goes on with letters and digits, has up to "+
			"256 characters, and differs from its siblings'. Google's own `_dictionaryEntry` is exempt from this and from "+
			"S6.")
	S3 = documentRule("S3", "documented",
		"A schema may have 10 objects, 10 levels, 50 operator names, 5 wildcard properties and 20 suggestable ones. An "+
			"object may have 1,000 properties at all levels, 10 of them sortable and 10 facetable.")
	S4 = documentRule("S4", "documented",
		"A property has the options of exactly one type. A boolean cannot be repeatable, and an object cannot be "+
			"returnable.")
	S5 = documentRule("S5", "documented",
		"Only a returnable property can be facetable (boolean, enum, integer, text), wildcard searchable (text) or "+
			"sortable (boolean, date, double, integer, timestamp). A sortable one cannot be repeatable or lie in a "+
			"repeatable object.")
	S6 = documentRule("S6", "documented; observed",
		"An operator's name has 1 to 32 of the letters a to z, and is not one that Google reserves, such as `type`, "+
			"`owner` or `before`. Properties may share it if they have the same type. Less-than and greater-than operators "+
			"do not need a sortable property.")
	S7 = documentRule("S7", "documented",
		"An enum lists up to 100 different strings of up to 32 characters. Either none has an integer, or each has its "+
			"own, 0 or more. Ranking an enum needs those integers, and a ranked enum or integer cannot be repeatable. The "+
			"importance of HTML is DEFAULT or NONE.")
	S8 = documentRule("S8", "documented",
		"An object has up to 3 metalines, each of up to 5 returnable top-level properties. A label has up to 64 "+
			"characters. The freshness property is a top-level date or timestamp.")
	S9 = documentRule("S9", "documented; renaming and the 30 days assumed",
		"An update is refused if it changes a property's type, `exactMatchWithOperator` or `retrievalImportance`, or "+
			"removes or alters an enum value. Renaming passes, as a removal and an addition. A removed property that "+
			"returns changed within 30 days gets a finding, or under `strict` a refusal.")
	S10 = documentRule("S10", "documented",
		"Google needs items indexed again after a property or an object is added or removed, or is made returnable, "+
			"facetable, sortable or suggestable. Operator names, ranges, ranking, freshness and display take effect "+
			"without that.")
	S11 = documentRule("S11", "documented as a recommendation; the rest assumed",
		"Structured data should have an `objectType` from the schema, and name each property once, with the defined "+
			"type and listed enum values. If it does not, the item gets a finding, or under `strict` the call is refused. "+
			"Without a schema, neither this nor S12 applies.")
	S12 = documentRule("S12", "documented",
		"More than one value for a property that is not repeatable is refused. An integer outside the schema's minimum "+
			"and maximum is accepted.")
	S13 = documentRule("S13", "documented",
		"An object has up to 1,000 properties. A text or HTML value has up to 2,048 characters and an enum value 32. A "+
			"date must exist in the calendar, in the years 1 to 9999.")
	Q1 = documentRule("Q1", "documented; `sub` observed; the codes assumed",
		"A search runs as the person behind its bearer token. A service account names that person in the `sub` claim "+
			"when it asks for the token. Without a token the answer is 401, and without a person 403.")
	Q2 = documentRule("Q2", "assumed; RAW observed",
		"A search finds an item that the person may read if each word of the query stands, in any case, in its title, "+
			"keywords or content, or in a text, HTML or enum property whose importance is not NONE. RAW content counts if "+
			"it is text. `operator:value` tests the properties with that operator. Matches in the title come first, and "+
			"the rest is ordered by name. Every search application covers all data sources.")
	Q3 = documentRule("Q3", "documented; observed; `viewUrl` assumed",
		"Each result has a snippet, whose match ranges exclude their end, and the returnable properties. The exact "+
			"count is sent even if it is 0. A result's URL and an item's view URL are its `sourceRepositoryUrl`.")
	Q4 = documentRule("Q4", "documented",
		"Statistics do not count virtual containers, or items in ERROR or NEW_ITEM, as indexed.")
	Q5 = documentRule("Q5", "assumed",
		"`checkAccess` answers by A6, with an empty object for no access. It takes only a user. An unknown item is "+
			"NOT_FOUND.")
	Q6 = documentRule("Q6", "documented; the type assumed",
		"A finished operation has an error or a response. The response is `google.protobuf.Empty` for every kind of "+
			"call.")

	// AllDocumentRules holds every document rule.
	AllDocumentRules = Q6<<1 - 1
)
