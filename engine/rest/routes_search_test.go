package rest

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/cloudsearch"
	"github.com/indexq/indexq/engine/queue"
)

const (
	searchLine = "POST /v1/query/search"
	schemaLine = "PUT /v1/indexing/datasources/s/schema"

	reportSchema = `{"objectDefinitions":[{"name":"report","propertyDefinitions":[
		{"name":"year","isReturnable":true,"integerPropertyOptions":{"operatorOptions":
			{"operatorName":"year","greaterThanOperatorName":"yearafter"}}},
		{"name":"note","textPropertyOptions":{}}]}]}`
)

func user(address string) string { return `{"gsuitePrincipal":{"gsuiteUserEmail":"` + address + `"}}` }

const domain = `{"gsuitePrincipal":{"gsuiteDomain":true}}`

func textContent(text string) string {
	encoded := base64.StdEncoding.EncodeToString([]byte(text))
	return `"content":{"contentFormat":"TEXT","inlineContent":"` + encoded + `"}`
}

func (r *rig) index(id, fields string) {
	r.t.Helper()
	r.ok("POST "+items+"/"+id+":index", indexBody(fields))
}

func searchBody(fields string) string {
	return `{"requestOptions":{"searchApplicationId":"searchapplications/default"},` + fields + `}`
}

// newSearchRig holds the reports of 2024 and 2025, which only ann@x may read, and a memo for everyone.
func newSearchRig(t *testing.T) *rig {
	r := newRig(t)
	r.ok(schemaLine, `{"schema":`+reportSchema+`}`)
	for _, year := range []string{"2024", "2025"} {
		r.index(year, `"acl":{"readers":`+user("ann@x")+`},`+textContent("The yearly budget")+`,
			"metadata":{"title":"`+year+`","objectType":"report","sourceRepositoryUrl":"https://x/`+year+`"},
			"structuredData":{"object":{"properties":[{"name":"year","integerValues":{"values":`+year+`}},
				{"name":"note","textValues":{"values":"unreturned"}}]}}`)
	}
	r.index("memo", `"acl":{"readers":`+domain+`},"metadata":{"title":"Budget"}`)
	return r
}

func titlesIn(t *testing.T, body string) string {
	var titles []string
	for _, result := range parsed[cloudsearch.SearchResponse](t, body).Results {
		titles = append(titles, result.Title)
	}
	return strings.Join(titles, " ")
}

func TestSearchFindsWhatTheTokenMayRead(t *testing.T) {
	r := newSearchRig(t)
	restricted := func(options string) string {
		return `,"dataSourceRestrictions":{"source":{"name":"datasources/s"},"filterOptions":` + options + `}`
	}
	composite := func(operator string) string {
		return restricted(`{"filter":{"compositeFilter":{"logicOperator":"` + operator + `","subFilters":[
			{"valueFilter":{"operatorName":"yearafter","value":{"integerValue":"2024"}}},
			{"valueFilter":{"operatorName":"objecttype","value":{"stringValue":"report"}}}]}}}`)
	}
	for _, c := range []struct{ name, person, more, want string }{
		{"a reader, titles first", "ann@x", "", "Budget 2024 2025"},
		{"in other letter case", "ANN@x", "", "Budget 2024 2025"},
		{"somebody else", "bob@x", "", "Budget"},
		{"a page", "ann@x", `,"start":1,"pageSize":1`, "2024"},
		{"past the end", "ann@x", `,"start":9`, ""},
		{"another data source", "ann@x", `,"dataSourceRestrictions":{"source":{"name":"datasources/t"}}`, ""},
		{"one of Google's", "ann@x", `,"dataSourceRestrictions":{"source":{"predefinedSource":"GOOGLE_DRIVE"}}`, ""},
		{"an object type", "ann@x", restricted(`{"objectType":"report"}`), "2024 2025"},
		{"AND", "ann@x", composite("AND"), "2025"},
		{"OR", "ann@x", composite("OR"), "2024 2025"},
		{"NOT", "ann@x", composite("NOT"), "Budget"},
	} {
		t.Run(c.name, func(t *testing.T) {
			body := r.ok(searchLine, searchBody(`"query":"budget"`+c.more), "Authorization: Bearer "+c.person)
			equal(t, "titles", titlesIn(t, body), c.want)
		})
	}
}

func TestSearchAnswers(t *testing.T) {
	r := newSearchRig(t)
	const ann = "Authorization: Bearer ann@x"
	for _, c := range []struct {
		name, header, body string
		status             int
		want               string
	}{
		{"a result", ann, searchBody(`"query":"yearly","pageSize":1`), 200,
			`{"resultCountExact":"2","hasMoreResults":true,"results":[{"title":"2024","url":"https://x/2024",
			"snippet":{"snippet":"The yearly budget","matchRanges":[{"start":4,"end":10}]},
			"metadata":{"source":{"name":"datasources/s"},"objectType":"report",
				"fields":[{"name":"year","integerValues":{"values":["2024"]}}]}}]}`},
		{"nothing", ann, searchBody(`"query":"zebra"`), 200, `{"resultCountExact":"0"}`},
		{"no token", "A: b", searchBody(`"query":"q"`), 401, "UNAUTHENTICATED"},
		{"no user", "Authorization: Bearer indexq", searchBody(`"query":"q"`), 403, "PERMISSION_DENIED"},
		{"no query", ann, searchBody(`"query":" "`), 400, "query is required"},
		{"no application", ann, `{"query":"q"}`, 400, "searchApplicationId"},
		{"too large a page", ann, searchBody(`"query":"q","pageSize":101`), 400, "pageSize"},
		{"a negative start", ann, searchBody(`"query":"q","start":-1`), 400, "start"},
		{"a bare source", ann, searchBody(`"query":"q","dataSourceRestrictions":{"source":{"name":"s"}}`),
			400, "source.name"},
	} {
		t.Run(c.name, func(t *testing.T) { r.send(searchLine, c.body, c.header).is(t, c.status, c.want) })
	}
}

func TestTheJournalKeepsNoSnippets(t *testing.T) {
	r := newSearchRig(t)
	r.ok(searchLine+"?access_token=ann@x", searchBody(`"query":"yearly"`))
	equal(t, "answer", r.last().Call.Wire.Answer, "(2 results for ann@x)")
	equal(t, "rules", r.last().DocumentRules, queue.Q1|queue.Q2|queue.Q3)
}

func TestPartsOfABatchShareItsToken(t *testing.T) {
	part := func(headers string) string {
		return "--b\r\n\r\n" + searchLine + "\r\n" + headers + "\r\n" + searchBody(`"query":"budget"`) + "\r\n"
	}
	batch := part("") + part("Authorization: Bearer bob@x\r\n") + "--b--"
	answer := newSearchRig(t).ok("POST /batch", batch, mixed, "Authorization: Bearer ann@x")
	holds(t, answer, `"resultCountExact":"3"`)
	holds(t, answer, `"resultCountExact":"1"`)
}

func TestTheTokenNamesTheSubject(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct{ name, claims, want string }{
		{"a user", `{"iss":"robot@x","sub":"ann@x"}`, "ann@x"},
		{"nobody", `{"iss":"robot@x"}`, serviceToken},
		{"the service account itself", `{"iss":"robot@x","sub":"robot@x"}`, serviceToken},
		{"no address", `{"sub":"12345"}`, serviceToken},
		{"no JSON", `sub`, serviceToken},
	} {
		t.Run(c.name, func(t *testing.T) {
			form := fmt.Sprintf("grant_type=jwt&assertion=e30.%s.c2ln", base64.RawURLEncoding.EncodeToString([]byte(c.claims)))
			equal(t, "token", parsed[tokenResponse](t, r.ok("POST /token", form)).AccessToken, c.want)
		})
	}
}
