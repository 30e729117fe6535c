package doctor

import "testing"

func TestDuplicateDocument(t *testing.T) {
	runCases(t, DuplicateDocument, []checkCase{
		{name: "two ids", script: "index a url=u text=t; index A url=u text=t title=other", want: found, items: "a A"},
		{name: "new ids in each run", script: times(3, "index run@-{1..4} url=# text=#"), want: found},
		{
			name:   "both copies outlive a sweep",
			script: "index 1 queue=x url=u text=t; index 2 queue=y url=u text=t; sweep z",
			want:   found,
		},
		{name: "an imported snapshot", script: "import {1..2} url=u text=t", want: found, items: "1 2"},
		{
			name:   "the old id awaits its sweep",
			script: "index old queue=A url=u text=t; index new queue=B url=u text=t",
			want:   stillOpen,
		},
		{
			name:   "the old id is swept",
			script: "index old queue=A url=u text=t; index new queue=B url=u text=t; sweep A",
			want:   innocent,
		},
		{
			name:   "the old id is deleted",
			script: "index old url=u text=t; index new url=u text=t; delete old",
			want:   innocent,
		},
		{name: "parts of one page", script: "index part{1..5} url=u text=#", want: innocent},
		{
			name:   "one text at two addresses, or at none",
			script: "index {1..2} url=# text=t; index {3..4} text=t",
			want:   innocent,
		},
		{name: "two data sources", script: "index a url=u text=t; source other; index b url=u text=t", want: innocent},
	})
}
