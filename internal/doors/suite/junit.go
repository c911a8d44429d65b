package suite

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The elements follow Apache Ant's schema, the strictest in use.
type (
	junitSuite struct {
		Name       string      `xml:"name,attr"`
		Package    string      `xml:"package,attr"`
		ID         int         `xml:"id,attr"`
		Timestamp  string      `xml:"timestamp,attr"`
		Hostname   string      `xml:"hostname,attr"`
		Tests      int         `xml:"tests,attr"`
		Failures   int         `xml:"failures,attr"`
		Errors     int         `xml:"errors,attr"`
		Time       seconds     `xml:"time,attr"`
		Properties struct{}    `xml:"properties"`
		Cases      []junitCase `xml:"testcase"`
		Out        string      `xml:"system-out"`
		Err        string      `xml:"system-err"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		Time    seconds       `xml:"time,attr"`
		Failure *junitProblem `xml:"failure"`
		Error   *junitProblem `xml:"error"`
	}
	junitProblem struct {
		Message string `xml:"message,attr"`
		Type    Status `xml:"type,attr"`
		Text    string `xml:",chardata"`
	}
	seconds float64
)

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

// WriteJUnit writes a test suite for each phone, with a test case for each flow.
func WriteJUnit(path string, results []Result) error {
	var report struct {
		XMLName xml.Name      `xml:"testsuites"`
		Suites  []*junitSuite `xml:"testsuite"`
	}
	var s *junitSuite
	for _, r := range results {
		if name := cmp.Or(r.Device, "flows"); s == nil || s.Name != name {
			s = &junitSuite{Name: name, Package: "tapgate", ID: len(report.Suites), Hostname: name, Timestamp: time.Now().UTC().Format("2006-01-02T15:04:05")}
			report.Suites = append(report.Suites, s)
		}
		s.add(r)
	}
	data, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, fmt.Appendf(nil, "%s%s\n", xml.Header, data), 0o600)
}

func (s *junitSuite) add(r Result) {
	c := junitCase{Name: r.Name, Class: s.Name + "." + folderName(strings.TrimSuffix(r.Path, filepath.Ext(r.Path))), Time: seconds(r.Seconds)}
	problem := &junitProblem{Message: strings.ReplaceAll(r.Error, "\n", ": "), Type: r.Status, Text: strings.Join(r.Details(), "\n")}
	switch r.Status {
	case Passed:
	case Failed:
		c.Failure = problem
		s.Failures++
	default:
		c.Error = problem
		s.Errors++
	}
	var steps strings.Builder
	for _, step := range r.Steps {
		fmt.Fprintf(&steps, "%s: %s: %s\n", step.Position, step.Status, step.Step)
	}
	s.Cases = append(s.Cases, c)
	s.Tests++
	s.Time += c.Time
	s.Out += steps.String()
}
