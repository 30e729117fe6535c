package harness

import "testing"

func TestPropertiesFile(t *testing.T) {
	tests := []struct{ name, value, want string }{
		{"a plain path", "/tmp/a b", "key=/tmp/a b\n"},
		{"backslashes", `C:\t`, `key=C:\u005ct` + "\n"},
		{"beyond ASCII", "é😀", `key=\u00e9\ud83d\ude00` + "\n"},
		{"a line break", "a\nb=c", `key=a\u000ab=c` + "\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := string(propertiesFile([]property{{"key", test.value}})); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
