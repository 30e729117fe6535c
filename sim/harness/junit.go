package harness

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Seconds  string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the report as JUnit XML, with a test case for each seed.
func (r TestReport) WriteJUnit(w io.Writer) error {
	suite := junitSuite{Name: "indexq test", Tests: r.Seeds, Seconds: fmt.Sprintf("%.3f", r.Duration.Seconds())}
	for i := range r.Seeds {
		suite.Cases = append(suite.Cases, junitCase{Class: "indexq", Name: fmt.Sprint("seed ", r.FirstSeed+i)})
	}
	whole := strings.Join(r.Lines(), "\n")
	if len(r.Failures) == 0 {
		suite.Output = whole
	} else {
		// Many readers of this format show only one failure for each case.
		var checks, messages []string
		for _, f := range r.Failures {
			checks = append(checks, f.Check.String())
			messages = append(messages, f.Check.String()+": "+f.Message)
		}
		suite.Failures = 1
		suite.Cases[r.Seeds-1].Failure = &junitFailure{strings.Join(checks, ", "), strings.Join(messages, " "), whole}
	}
	encoded, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	}
	return err
}
