package harness

import (
	"encoding/xml"
	"fmt"
	"strings"
	"time"

	"github.com/indexq/indexq/engine/text"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Seconds  string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Error   *junitFailure `xml:"error"`
}

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()) }

// JUnit returns the report as JUnit XML, with a test case for each seed. If there is no verdict, pass the reason.
func (r TestReport) JUnit(noVerdict error) ([]byte, error) {
	suite := junitSuite{Name: "indexq test", Seconds: seconds(r.Duration)}
	for _, s := range r.seeds {
		name := fmt.Sprint("seed ", s.number)
		suite.Cases = append(suite.Cases, junitCase{Class: "indexq", Name: name, Seconds: seconds(s.duration)})
	}
	switch {
	case noVerdict != nil:
		suite.Errors = 1
		failure := &junitFailure{Type: "no verdict", Message: text.Safe(noVerdict.Error())}
		suite.Cases = []junitCase{{Class: "indexq", Name: "test", Seconds: suite.Seconds, Error: failure}}
	case r.OK:
		suite.Output = strings.Join(r.Lines(), "\n")
	default:
		f := r.Failures[0]
		suite.Failures = 1
		suite.Cases[len(suite.Cases)-1].Failure = &junitFailure{f.Check.String(), f.Message, strings.Join(r.Lines(), "\n")}
	}
	suite.Tests = len(suite.Cases)
	encoded, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, encoded), err
}
