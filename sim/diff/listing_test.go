package diff

import (
	"fmt"
	"strings"
	"testing"
)

func collect(file *ListingFile, content string) (entries []Entry, err error) {
	file.Content = strings.NewReader(content)
	err = file.Read(func(entry Entry) error {
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

// describeListing writes each item as its id, followed by the fields that are given.
func describeListing(content, name string) (string, error) {
	entries, err := collect(&ListingFile{Name: name}, content)
	if err != nil {
		return "", err
	}
	var items []string
	for _, item := range entries {
		words := strings.TrimSpace(item.ID)
		for _, name := range []string{HashField, TitleField, URLField, TextField, ReadersField, containerField,
			dataPrefix + "a", dataPrefix + "b"} {
			if value, given := item.Fields[name]; given {
				words += "=" + value
			}
		}
		if item.source != "" {
			words += " in " + item.source
		}
		items = append(items, words)
	}
	return strings.Join(items, " / "), nil
}

var goodListings = []struct{ name, file, content, want string }{
	{"empty", "", "", ""},
	{"ids", "", "a\nb c\n", "a / b c"},
	{"ids from Windows", "", "\ufeffa\r\n\r\n  \r\nb", "a / b"},
	{"ids in UTF-16", "", "\xff\xfea\x00\r\x00\n\x00\xe9\x00", "a / é"},
	{"ids with commas", "", "Smith, J.txt\nDoe, J.txt\n", "Smith, J.txt / Doe, J.txt"},
	{"ids that look like other things", "", "{1F-2A}\n[x]\n--\n#1\nid\n", "{1F-2A} / [x] / -- / #1 / id"},
	{"a quoted column without a header", "x.csv", "\"a,b\"\n\"5\"\" disk\"\n", `a,b / 5" disk`},
	{"a lone id column", "", "ID\na,b\n\"c\"\n", "a,b / c"},
	{"only a header", "", "id,hash", ""},
	{"CSV", "", "id,hash\na,1\n\"b,\nc\",2\n", "a=1 / b,\nc=2"},
	{"other columns and another order", "", "Size, Hash , Id \n5, 1, \"a\"\n", "a=1"},
	{"semicolons", "", "sep=;\nid;hash\na,b;1\n;\n", "a,b=1"},
	{"tabs", "", "x\tid\thash\n\ta\t1\n", "a=1"},
	{"no hash in some rows", "", "id,hash\na,\nb,NULL\nc\nd,1,,\n", "a / b / c / d=1"},
	{"a title above the header", "", "Files of \"HR\n\nid,hash\na,1\n", "a=1"},
	{"two files joined", "", "id,hash\na,1\nid,hash\nb,2\n", "a=1 / b=2"},
	{"zeros kept for a spreadsheet", "", "id,hash\n\"=\"\"007\"\"\",1\n", "007=1"},
	{"Export-Csv", "", "#TYPE Selected.FileInfo\r\n\"Id\",\"Hash\"\r\n\"a\",\"1\"\r\n", "a=1"},
	{"Select-Object", "", "\nId   \n--   \na b  \n\n", "a b"},
	{"psql", "", " id  | hash\n-----+-----\n a b | 1\n(1 row)\n", "a b=1"},
	{"mysql", "", "+----+\n| id |\n+----+\n| a  |\n+----+\n1 row in set (0.00 sec)\n", "a"},
	{"sqlcmd", "", "id,hash\n--,----\na,1\n\n(1 rows affected)\n", "a=1"},
	{"pasted from Markdown", "", "```csv\nid,hash\na,1\n```\n", "a=1"},
	{"JSON Lines", "", `{"id":"a","hash":"1","title":"t","url":"u","text":""}` + "\n\n" + `{"id":"b"}`, "a=1=t=u= / b"},
	{"JSON numbers and null", "", `{"id":12345678901234567890,"hash":null,"x":{"id":1}}`, "12345678901234567890"},
	{"ConvertTo-Json", "", "[\n  {\n    \"Name\": \"n\",\n    \"Id\": \"a\"\n  }\n]", "a"},
	{"readers, container and data", "", `{"id":"a","readers":["group:G@x.org","B@x.org"],"container":7,` +
		`"data":{"a":[1.5,"x"],"b":true}}`, "a=b@x.org\ngroup:g@x.org=7=1.5\nx=true"},
	{"everyone and nobody", "", `{"id":"a","readers":["b@x.org","everyone"]}{"id":"b","readers":[]}`, "a=everyone / b="},
	{"an array of ids", "", `["a", "b"]`, "a / b"},
	{"an export", "", `{"name":"datasources/s/items/a","version":"MQ=="}`, "a in s"},
	{"a page of items.list", "", `{"items":[{"name":"datasources/s/items/a"}]}`, "a in s"},
}

func TestReadListing(t *testing.T) {
	for _, test := range goodListings {
		t.Run(test.name, func(t *testing.T) {
			if got, err := describeListing(test.content, test.file); got != test.want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestReadListingRefuses(t *testing.T) {
	tests := []struct{ name, file, content, want string }{
		{"a workbook", "x.XLSX", "PK", "save it as CSV"},
		{"a table without a header", "x.csv", "a,1\nb,2\n", "line 1: a,1 has several columns"},
		{"a header without id", "", "\npath,hash\na,1\n", "line 2: path,hash has several columns"},
		{"two id columns", "", "id,ID\n", "line 1: two columns are named id"},
		{"an unquoted comma", "", "title\nid,hash\na,1\nb,c,2\n", "line 4: the row has 3 values"},
		{"an unclosed quote", "", "id,hash\na,1\n\"b,2\nc,3\n", "line 3: "},
		{"a row without an id", "", "id,hash\n,1\n", "line 2: the row has no id"},
		{"a rounded id", "", "1\n1.23457E+11\n", "line 2: a spreadsheet has rounded"},
		{"a rounded hash", "", "id;hash\na;1,2E+31\n", "line 2: a spreadsheet has rounded"},
		{"Format-Table", "", "\nId   Hash\n--   ----\na b  1\n", "line 2: the columns are aligned with spaces"},
		{"a line without end", "", "a\n" + strings.Repeat("x", 100_000), "line 2: it is over 64 KiB"},
		{"an object without an id", "", "{\"id\":\"a\"}\n{\"path\":\"b\"}\n", "line 2: the object has no id"},
		{"two ids in an object", "", `{"id":"a","ID":"b"}`, "line 1: the object has two members named id"},
		{"an id that is a list", "", `{"id":["a"]}`, "line 1: id must be a string"},
		{"a reader that is no principal", "", `{"id":"a","readers":["bob"]}`, `line 1: readers has a wrong entry: "bob"`},
		{"readers that are no list", "", `{"id":"a","readers":"b@x.org"}`, "line 1: readers must be a list"},
		{"nested data", "", `{"id":"a","data":{"a":{}}}`, "line 1: data must be an object whose"},
		{"one id without end", "", strings.Repeat("y\n", maxRepeats+1), "the id y more than the limit of 10,000 times"},
		{"text after JSON", "", "{\"id\":\"a\"}\n\noops\n", "line 3: it is not JSON"},
		{"JSON that is cut off", "", "[{\"id\":\"a\"},\n{\"id\":", "line 2: the file ends"},
		{"Python's repr", "x.jsonl", "{'id': 'a'}\n", "line 1: it is not JSON"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, err := describeListing(test.content, test.file)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %q, %v; want an error with %q", got, err, test.want)
			}
		})
	}
}

func TestListingFile(t *testing.T) {
	tests := []struct {
		content string
		options ListingFile
		want    string
	}{
		{"id,Path\n1,a\n", ListingFile{IDColumn: "path"}, "a map[id:true] <nil>"},
		{`{"Path":"a","id":1,"acl":[]}`, ListingFile{IDColumn: "PATH"}, "a map[acl:true id:true] <nil>"},
		{"a\nb\n", ListingFile{IDColumn: "path"}, "has the column path, which --id-column names"},
		{"a\nb\nc\n", ListingFile{MaxEntries: 2}, "more than the limit of 2 ids"},
	}
	for _, test := range tests {
		entries, err := collect(&test.options, test.content)
		got := fmt.Sprint(append(entries, Entry{})[0].ID, " ", test.options.Unread, err)
		if !strings.Contains(got, test.want) {
			t.Errorf("%q: got %s, want %s", test.content, got, test.want)
		}
	}
}

func FuzzListing(f *testing.F) {
	for _, seed := range goodListings {
		f.Add(seed.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		entries, _ := collect(&ListingFile{}, content)
		lastLine := 0
		for _, item := range entries {
			if item.source != "" {
				continue
			}
			if item.ID == "" || item.Line < max(1, lastLine) {
				t.Errorf("got %+v after line %d; want an id, and lines that rise", item, lastLine)
			}
			lastLine = item.Line
		}
	})
}
