package rest

import (
	"fmt"
	"strings"
	"testing"
)

func TestProto3Spellings(t *testing.T) {
	property := func(s string) string { return `{"structuredData":{"object":{"properties":[{` + s + `}]}}}` }
	for sent, want := range map[string]string{
		``: `{}`, `null`: `{}`, `{"queue":null,"acl":null,"itemType":""}`: `{}`,
		`{"item_type":"CONTENT_ITEM","metadata":{"source_repository_url":"u"}}`: `{"itemType":"CONTENT_ITEM","metadata":{"sourceRepositoryUrl":"u"}}`,
		`{"metadata":{"keywords":[null,"k"]}}`:                                  `{"metadata":{"keywords":["k"]}}`,
		`{"payload":"+/8="}`:                                                    `{"payload":"+/8="}`, `{"payload":"+/8"}`: `{"payload":"+/8="}`,
		`{"payload":"-_8="}`: `{"payload":"+/8="}`, `{"payload":"-_8"}`: `{"payload":"+/8="}`,
		property(`"booleanValue":"true"`):                                       property(`"booleanValue":true`),
		property(`"booleanValue":"false"`):                                      property(`"booleanValue":false`),
		property(`"doubleValues":{"values":["1.5",2]}`):                         property(`"doubleValues":{"values":[1.5,2]}`),
		property(`"dateValues":{"values":[{"year":"2026"}]}`):                   property(`"dateValues":{"values":[{"year":2026}]}`),
		property(`"integerValues":{"values":[9007199254740993,"-2",3.00,1e2]}`): property(`"integerValues":{"values":["9007199254740993","-2","3","100"]}`),
	} {
		got, err := decodeBody[item]([]byte(sent))
		equal(t, sent, err, nil)
		equal(t, sent, string(marshal(got)), want)
	}
}

func TestBadBodiesNameTheField(t *testing.T) {
	push, poll, index := "POST "+items+"/a:push", "POST "+items+":poll", "POST "+items+"/a:index"
	property := func(s string) string { return indexBody(`"structuredData":{"object":{"properties":[{},{` + s + `}]}}`) }
	r := newRig(t)
	r.run([]step{
		{push, `{"item":{"hash":"x"}}`, 400, `INVALID_ARGUMENT: unknown field "item.hash"`},
		{push, `{"Item":{}}`, 400, `unknown field "Item"`},
		{push, `{"item":{"type":"modified"}}`, 400, `'item.type': "modified" is not one of UNSPECIFIED, MODIFIED`},
		{push, `{"item":{"payload":"not base64"}}`, 400, "'item.payload': it is not base64"},
		{push, `{"item":{"payload":"QQ====="}}`, 400, "'item.payload': it is not base64"},
		{push, `{"item":{"payload":"Q"}}`, 400, "'item.payload': it is not base64"},
		{push, `{"item":{"queue":1}}`, 400, "'item.queue': expected a string"},
		{push, `{"item":[]}`, 400, "'item': expected an object"},
		{push, `{"debugOptions":{"enableDebugging":1}}`, 400, "'debugOptions.enableDebugging': expected true or false"},
		{push, `[]`, 400, "expected an object"},
		{push, `{"item":`, 400, "not JSON"},
		{push, `{}{}`, 400, "goes on after"},
		{push, "{\"item\":{\"queue\":\"\xff\"}}", 400, "not UTF-8"},
		{poll, `{"limit":1.5}`, 400, "'limit': expected a whole number"},
		{poll, `{"limit":2147483648}`, 400, "'limit': expected a whole number of 32 bits"},
		{poll, `{"statusCodes":"ERROR"}`, 400, "'statusCodes': expected a list"},
		{poll, `{"statusCodes":["ERROR","NEW"]}`, 400, "'statusCodes[1]'"},
		{index, indexBody(`"metadata":{"createTime":"today"}`), 400, "'item.metadata.createTime': expected a time"},
		{index, property(`"doubleValues":{"values":["NaN"]}`), 400, "'item.structuredData.object.properties[1].doubleValues.values[0]': expected a number"},
		{"POST " + items + ":unreserve", `{"limit":1}`, 400, `unknown field "limit"`},
	})
	equal(t, "ids", ids(t, r.engine), "")
}

func TestFieldLimits(t *testing.T) {
	letters := func(n int) string { return strings.Repeat("é", n) }
	objects := func(n int) string { return strings.Repeat("{},", n-1) + "{}" }
	base64 := func(n int) string { return strings.Repeat("A", (n*4+2)/3) }
	for _, c := range []struct {
		format string
		filler func(int) string
		limit  int
	}{
		{`{"content":{"inlineContent":"%s"}}`, base64, 102400},
		{`{"metadata":{"title":"%s"}}`, letters, 2048},
		{`{"metadata":{"keywords":["%s"]}}`, letters, 8192},
		{`{"metadata":{"contextAttributes":[{"values":["%s"]}]}}`, letters, 32},
		{`{"acl":{"owners":[%s]}}`, objects, 5},
		{`{"structuredData":{"object":{"properties":[%s]}}}`, objects, 1000},
		{`{"structuredData":{"object":{"properties":[{"textValues":{"values":["%s"]}}]}}}`, letters, 2048},
	} {
		_, err := decodeBody[item](fmt.Appendf(nil, c.format, c.filler(c.limit)))
		equal(t, c.format, err, nil)
		_, err = decodeBody[item](fmt.Appendf(nil, c.format, c.filler(c.limit+1)))
		holds(t, err, fmt.Sprint("the limit is ", c.limit))
	}
}

func TestADeepBodyGetsAShortError(t *testing.T) {
	const depth = 1500
	body := strings.Repeat(`{"properties":[{"objectValues":{"values":[`, depth) + `{"x":1}` + strings.Repeat(`]}}]}`, depth)
	_, err := decodeBody[structuredDataObject]([]byte(body))
	if holds(t, err, `unknown field "properties[0].objectValues.values[0].properties`); len(fmt.Sprint(err)) > 300 {
		t.Errorf("the error has %d bytes", len(err.Error()))
	}
}
