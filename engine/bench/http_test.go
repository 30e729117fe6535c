package bench

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"
	"time"

	"github.com/indexq/indexq/engine"
	"github.com/indexq/indexq/engine/doctor"
	"github.com/indexq/indexq/engine/rest"
)

const (
	largeBatch = 100
	smallBatch = 10 // the Connector SDK's default
	items      = "/v1/indexing/datasources/" + source + "/items"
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
	must(err)
	if response.StatusCode != http.StatusOK {
		panic(string(answer))
	}
	return answer
}

func pushBody(id string) string {
	return `{"connectorName":"bench","item":{"queue":"A","contentHash":"` + hashOf(id) +
		`","payload":"` + encodedPayload + `"}}`
}

// indexBody holds what the peers' messages hold, and the least that makes it a document that someone can read.
func indexBody(id string) string {
	return `{"connectorName":"bench","mode":"SYNCHRONOUS","item":{"queue":"A","version":"MQ==",` +
		`"acl":{"readers":[{"gsuitePrincipal":{"gsuiteDomain":true}}]},` +
		`"content":{"hash":"` + hashOf(id) + `"},"payload":"` + encodedPayload + `"}}`
}

const partLayout = "--end\r\n" +
	"Content-Type: application/http\r\ncontent-id: %d\r\ncontent-transfer-encoding: binary\r\n\r\n" +
	"POST %s" + items + "/%s:%s HTTP/1.1\r\n" +
	"Content-Length: %d\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n%s\r\n"

// batch is laid out as Google's Java client does it.
func batch(url string, ids []string, verb string, body func(id string) string) {
	var parts bytes.Buffer
	for i, id := range ids {
		content := body(id)
		fmt.Fprintf(&parts, partLayout, i+1, url, id, verb, len(content), content)
	}
	parts.WriteString("--end--\r\n")
	answer := post(url+"/batch", "multipart/mixed; boundary=end", parts.Bytes())
	if bytes.Count(answer, []byte("HTTP/1.1 200")) != len(ids) {
		panic(string(answer))
	}
}

// serve runs a server as `indexq serve` does: on the wall clock, and with a doctor that sees each call.
func serve(b *testing.B, dir string) (url string) {
	e, err := engine.Open(engine.Options{Dir: dir, Wall: time.Now})
	must(err)
	examiner := doctor.New(e)
	server := httptest.NewServer(rest.NewServer(e, rest.Options{}))
	b.Cleanup(func() {
		server.Close()
		_, err := examiner.Verdict()
		must(err)
		must(e.Close())
	})
	return server.URL
}

// batched pushes and indexes size items in a batch each, and polls them at once.
func batched(b *testing.B, size int) contender {
	url := serve(b, b.TempDir())
	pollBody := fmt.Appendf(nil, `{"queue":"A","limit":%d,"statusCodes":["NEW_ITEM"]}`, size)
	return shared(fmt.Sprint("indexq-", size), func(n int) int {
		ids := make([]string, size)
		for i := range ids {
			ids[i] = id(n*size + i)
		}
		batch(url, ids, "push", pushBody)
		var polled struct{ Items []struct{ Name string } }
		must(json.Unmarshal(post(url+items+":poll", "application/json", pollBody), &polled))
		ids = ids[:0]
		for _, it := range polled.Items {
			ids = append(ids, path.Base(it.Name))
		}
		batch(url, ids, "index", indexBody)
		return len(ids)
	})
}

// BenchmarkSyncedOverHTTP compares cycles a second with Redis, both as a plain
// client uses it and with its own batching.
func BenchmarkSyncedOverHTTP(b *testing.B) {
	rates := race(b,
		batched(b, largeBatch), batched(b, smallBatch), beanstalkd(b), redisOneByOne(b),
		redisPipelined(b, largeBatch), redisPipelined(b, smallBatch))
	for _, size := range []int{largeBatch, smallBatch} {
		ours := rates[fmt.Sprint("indexq-", size)]
		b.ReportMetric(ours/rates["beanstalkd"], fmt.Sprint("beanstalkd-ratio-", size))
		b.ReportMetric(ours/rates["redis"], fmt.Sprint("redis-ratio-", size))
		b.ReportMetric(ours/rates[fmt.Sprint("redis-pipelined-", size)], fmt.Sprint("redis-pipelined-ratio-", size))
	}
}

// BenchmarkCycleCost gives the processor time of a cycle over HTTP, clients and
// compactions included. It suits profiling, and a machine that is busy with other work.
func BenchmarkCycleCost(b *testing.B) {
	const cycles = 96_000
	for _, size := range []int{largeBatch, smallBatch} {
		b.Run(fmt.Sprint("batch-", size), func(b *testing.B) {
			step := batched(b, size).client()
			steps := cycles / size / clients
			var running sync.WaitGroup
			before := processorTime()
			for c := range clients {
				running.Go(func() {
					for i := range steps {
						step(c*steps + i)
					}
				})
			}
			running.Wait()
			b.ReportMetric(float64((processorTime()-before).Microseconds())/cycles, "cpu-µs/cycle")
		})
	}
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
	b.ReportMetric(rates["indexq"]/rates["empty"], "ratio")
}
