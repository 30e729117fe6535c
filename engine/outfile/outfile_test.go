package outfile

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"image"
	"image/color/palette"
	"image/gif"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func TestOnlyAnUneditedFileIsReplaced(t *testing.T) {
	for name, format := range map[string]Format{"script": Script, "xml": XML, "gif": GIF, "json": JSON} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "out")
			must(t, os.WriteFile(path, nil, 0o644))
			must(t, format.Write(path, []byte("first\n")))
			must(t, format.Write(path, []byte("second\n")))
			info, err := os.Stat(path)
			must(t, err)
			if info.Mode().Perm() != 0o600 {
				t.Errorf("the mode is %v", info.Mode())
			}
			own := read(t, path)
			edited := bytes.Replace(own, []byte("sec"), []byte("SEC"), 1)
			for _, foreign := range [][]byte{[]byte("mine"), edited, append(own, '\n')} {
				must(t, os.WriteFile(path, foreign, 0o644))
				for _, err := range []error{format.Check(path), format.Write(path, []byte("third\n"))} {
					if !errors.Is(err, ErrForeign) || !bytes.Equal(read(t, path), foreign) {
						t.Errorf("%q became %q, with the error %v", foreign, read(t, path), err)
					}
				}
			}
		})
	}
}

func TestStampedFilesKeepTheirFormat(t *testing.T) {
	var picture bytes.Buffer
	must(t, gif.Encode(&picture, image.NewPaletted(image.Rect(0, 0, 2, 2), palette.WebSafe), nil))
	_, err := gif.DecodeAll(bytes.NewReader(GIF.stamp(picture.Bytes())))
	must(t, err)
	must(t, json.Unmarshal(JSON.stamp([]byte(`{"a":1}`)), new(map[string]any)))
	must(t, xml.Unmarshal(XML.stamp([]byte("<a></a>\n")), new(struct{})))
}

func TestCheckLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	must(t, XML.Check(filepath.Join(dir, "new.xml")))
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	for _, path := range []string{dir, filepath.Join(dir, "missing", "new.xml")} {
		if XML.Check(path) == nil {
			t.Errorf("%s passed", path)
		}
	}
}

func TestWriteFreeSkipsWhatIsNotItsOwn(t *testing.T) {
	dir := t.TempDir()
	must(t, Create(filepath.Join(dir, "a.iq"), []byte("saved\n")))
	must(t, XML.Write(filepath.Join(dir, "a-2.iq"), []byte("<a/>\n")))
	must(t, os.Symlink("nowhere", filepath.Join(dir, "a-3.iq")))
	for range 2 {
		path, err := Script.WriteFree(filepath.Join(dir, "a.iq"), []byte("poll\n"))
		if err != nil || filepath.Base(path) != "a-4.iq" {
			t.Errorf("got %s, %v", path, err)
		}
	}
	if err := Create(filepath.Join(dir, "a-4.iq"), nil); !errors.Is(err, fs.ErrExist) {
		t.Errorf("Create over a file: %v", err)
	}
}

func TestLinksAndStreamsAreWrittenThrough(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, Script.Write(target, []byte("old\n")))
	must(t, os.Symlink(target, link))
	must(t, Script.Write(link, []byte("new\n")))
	if got := read(t, target); !bytes.HasPrefix(got, []byte("new\n")) {
		t.Errorf("the link's target holds %q", got)
	}
	must(t, XML.Write(os.DevNull, []byte("<a/>")))

	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, err)
	defer log.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = log
	_, err = log.WriteString("before\n")
	must(t, errors.Join(err, XML.Write(log.Name(), []byte("<a/>"))))
	if got := string(read(t, log.Name())); got != "before\n<a/>" {
		t.Errorf("standard output holds %q", got)
	}
}
