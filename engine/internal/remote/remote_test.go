package remote

import "testing"

func TestBaseURL(t *testing.T) {
	for address, want := range map[string]string{
		"8787":                   "http://127.0.0.1:8787",
		":8787":                  "http://127.0.0.1:8787",
		"localhost:1":            "http://localhost:1",
		"https://localhost/api/": "https://localhost/api",
	} {
		t.Run(address, func(t *testing.T) {
			if got := BaseURL(address); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
