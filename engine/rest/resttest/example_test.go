package resttest_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/rest/resttest"
)

// A worker polls an item and never answers. Four hours later it is back.
func Example() {
	server := resttest.NewServer()
	defer server.Close()

	items := server.URL + "/v1/indexing/datasources/docs/items"
	post(items + "/report:push")
	post(items + ":poll")
	fmt.Println(post(items + ":poll"))

	server.Advance(4 * time.Hour)
	fmt.Println(post(items + ":poll"))
	fmt.Println(server.Findings()[0].Name)
	// Output:
	// {}
	// {"items":[{"name":"datasources/docs/items/report","queue":"default","status":{"code":"NEW_ITEM"}}]}
	// leaked-reservation
}

func post(url string) string {
	response, err := http.Post(url, "application/json", strings.NewReader("{}"))
	if err != nil {
		log.Panic(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return string(answer)
}
