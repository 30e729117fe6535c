// Example is a connector with a bug, for the worked case in docs/debugging.md.
// It traverses a wiki of 30 pages twice. The second time, the wiki fails
// half-way through its listing.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"time"
)

var (
	root  = flag.String("url", "http://127.0.0.1:8787", "where indexq listens")
	fixed = flag.Bool("fixed", false, "run without the bug")
	pause = flag.Duration("pause", 0, "wait so long before each page, for people to watch")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	awaitServer()
	traverse("A", "B", 30)
	traverse("B", "A", 12)
}

func traverse(label, old string, listable int) {
	pages, err := listPages(listable)
	if err != nil {
		log.Print(err) // The bug: it carries on, and sweeps.
	}
	for _, page := range pages {
		time.Sleep(*pause)
		post("/"+page+":index", map[string]any{"mode": "SYNCHRONOUS", "item": map[string]any{
			"queue":   label,
			"version": fmt.Appendf(nil, "%020d", time.Now().UnixNano()),
			"acl":     json.RawMessage(`{"readers": [{"gsuitePrincipal": {"gsuiteDomain": true}}]}`),
		}})
	}
	if err == nil || !*fixed {
		post(":deleteQueueItems", map[string]any{"queue": old})
	}
}

func listPages(listable int) (pages []string, err error) {
	for n := 1; n <= 30; n++ {
		if n > listable {
			return pages, errors.New("the wiki timed out")
		}
		pages = append(pages, fmt.Sprintf("page-%02d", n))
	}
	return pages, nil
}

func post(path string, request map[string]any) {
	request["connectorName"] = "wiki"
	body, _ := json.Marshal(request)
	response, err := http.Post(*root+"/v1/indexing/datasources/wiki/items"+path, "application/json", bytes.NewReader(body))
	if err != nil {
		log.Fatal(err)
	}
	_ = response.Body.Close()
	if response.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", path, response.Status)
	}
}

func awaitServer() {
	for range 300 {
		if response, err := http.Get(*root + "/healthz"); err == nil {
			_ = response.Body.Close()
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}
