package bench

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/indexq/indexq/engine/rest"
)

const (
	batchSize = 100
	items     = "/v1/indexing/datasources/" + source + "/items"
)

var (
	encodedPayload = base64.StdEncoding.EncodeToString([]byte(payload))
	client         = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
)

func post(url, contentType string, body []byte) []byte {
	response, err := client.Post(url, contentType, bytes.NewReader(body))
	must(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if must(err); response.StatusCode != http.StatusOK {
		panic(string(answer))
	}
	return answer
}

func pushBody(id string) string {
	return `{"connectorName":"bench","item":{"queue":"A","contentHash":"` + hashOf(id) + `","payload":"` + encodedPayload + `"}}`
}

func indexBody(id string) string {
	return `{"connectorName":"bench","mode":"SYNCHRONOUS","item":{"queue":"A","version":"MQ==","acl":{},"content":{"hash":"` +
		hashOf(id) + `"},"payload":"` + encodedPayload + `"}}`
}

// batch is laid out as Google's Java client does it.
func batch(url string, ids []string, verb string, body func(id string) string) {
	var parts bytes.Buffer
	for i, id := range ids {
		content := body(id)
		fmt.Fprintf(&parts, "--end\r\nContent-Type: application/http\r\ncontent-id: %d\r\ncontent-transfer-encoding: binary\r\n\r\n"+
			"POST %s%s/%s:%s HTTP/1.1\r\nContent-Length: %d\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n%s\r\n", i+1, url, items, id, verb, len(content), content)
	}
	parts.WriteString("--end--\r\n")
	if answer := post(url+"/batch", "multipart/mixed; boundary=end", parts.Bytes()); bytes.Count(answer, []byte("HTTP/1.1 200")) != len(ids) {
		panic(string(answer))
	}
}

func serve(b *testing.B, dir string) string {
	e := open(dir)
	server := httptest.NewServer(rest.NewServer(e, rest.Options{}))
	b.Cleanup(func() {
		server.Close()
		must(e.Close())
	})
	return server.URL
}

// batched pushes and indexes size items in a batch each, and polls them at once.
func batched(b *testing.B, name string, size int) contender {
	url := serve(b, b.TempDir())
	return shared(name, func(n int) int {
		ids := make([]string, size)
		for i := range ids {
			ids[i] = id(n*size + i)
		}
		batch(url, ids, "push", pushBody)
		var polled struct{ Items []struct{ Name string } }
		must(json.Unmarshal(post(url+items+":poll", "application/json", fmt.Appendf(nil, `{"queue":"A","limit":%d,"statusCodes":["NEW_ITEM"]}`, size)), &polled))
		for i, it := range polled.Items {
			ids[i] = it.Name[strings.LastIndex(it.Name, "/")+1:]
		}
		batch(url, ids, "index", indexBody)
		return size
	})
}

func BenchmarkSyncedOverHTTP(b *testing.B) {
	const sdkDefault = 10
	rates := race(b, batched(b, "indexq", batchSize), beanstalkd(b), redisStreams(b), batched(b, "indexq-by-10", sdkDefault))
	b.ReportMetric(rates[0]/rates[1], "beanstalkd-ratio")
	b.ReportMetric(rates[0]/rates[2], "redis-ratio")
}

func BenchmarkPushOverHTTP(b *testing.B) {
	empty := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, "{}")
	}))
	defer empty.Close()
	pushing := func(name, url string) contender {
		return shared(name, func(n int) int {
			post(url+items+"/"+id(n)+":push", "application/json", []byte(pushBody(id(n))))
			return 1
		})
	}
	rates := race(b, pushing("indexq", serve(b, "")), pushing("empty", empty.URL))
	b.ReportMetric(rates[0]/rates[1], "ratio")
}
