package suite

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// Status is what became of a flow.
type Status string

// The statuses.
const (
	Passed Status = "passed"
	Failed Status = "failed" // the screen was not as expected
	Broken Status = "error"  // a step could not run, or its outcome is unknown
	NotRun Status = "not run"
)

// Result is one flow on one phone.
type Result struct {
	Path    string         `json:"path"`
	Name    string         `json:"name"`
	Device  string         `json:"device,omitempty"`
	Request string         `json:"request,omitempty"`
	Status  Status         `json:"status"`
	Seconds float64        `json:"seconds"`
	Steps   []flow.Outcome `json:"steps,omitempty"`
	Error   string         `json:"error,omitempty"`
	// Screen is the saved screen of a failure, and Pictures those that the flow took.
	Screen   string            `json:"screen,omitempty"`
	Pictures []string          `json:"pictures,omitempty"`
	Read     map[string]string `json:"read,omitempty"`
}

// Details are the lines that tell a person more.
func (r Result) Details() (lines []string) {
	if r.Error != "" {
		lines = strings.Split(r.Error, "\n")
	}
	if r.Screen != "" {
		lines = append(lines, "To see the screen: tapgate explore "+argument(r.Screen))
	}
	for _, picture := range r.Pictures {
		lines = append(lines, "Picture: "+picture)
	}
	return lines
}

func argument(path string) string {
	if strings.ContainsAny(path, " '\"$`&;|<>()*?") {
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	return path
}

// Refusals returns a result for each flow that cannot run.
func Refusals(files []File) (results []Result) {
	for _, f := range files {
		r := Result{Path: f.Path, Name: f.Flow.Name, Status: NotRun, Error: f.Problems.Error()}
		if len(f.Needs) > 0 {
			r.Error = fmt.Sprintf("it has no value for %s; add -e %s=VALUE", strings.Join(f.Needs, ", "), f.Needs[0])
		}
		if r.Error != "" {
			results = append(results, r)
		}
	}
	return results
}

// Results reads what became of the files on a phone from their request, or from
// the error that came in its place. It saves their pictures and screens under folder.
func Results(files []File, device string, request core.Request, err error, folder string) (results []Result) {
	var reports flow.Reports
	var images []core.Image
	if err == nil && request.Result != nil {
		err, images = request.Result.Decode(&reports), request.Result.Images
	}
	unreported := Result{Status: NotRun, Error: fmt.Sprintf("request %s is %s: %s", request.ID, request.State, request.Error)}
	if err != nil {
		unreported.Error = err.Error()
	}
	if len(reports.Flows) == 0 && (request.Ran || request.ID != "" && !request.State.Settled()) {
		unreported.Status = Broken
	}
	taken := map[string]int{}
	for i, f := range files {
		r := unreported
		if i < len(reports.Flows) {
			report := reports.Flows[i]
			stem := folderName(strings.TrimSuffix(filepath.Base(f.Path), filepath.Ext(f.Path)))
			taken[stem]++
			if taken[stem] > 1 {
				stem = fmt.Sprintf("%s~%d", stem, taken[stem])
			}
			own := images[:min(len(report.Pictures), len(images))]
			r, images = resultOf(f, report), images[len(own):]
			if err := r.save(filepath.Join(folder, folderName(device), stem), report, own); err != nil {
				r.Status, r.Error = Broken, strings.TrimSpace(fmt.Sprintf("%s\nits files were not saved: %v", r.Error, err))
			}
		}
		r.Path, r.Name, r.Device, r.Request = f.Path, f.Flow.Name, device, request.ID
		results = append(results, r)
	}
	return results
}

func resultOf(f File, report flow.Report) Result {
	r := Result{Status: Passed, Seconds: report.Seconds, Steps: report.Steps, Read: report.Read}
	for i, step := range r.Steps {
		r.Steps[i].Position = f.locate(step.Position)
	}
	if at := report.Failure; at != nil {
		r.Status, r.Error = Broken, fmt.Sprintf("%s: %s\n%s", f.locate(at.Position), at.Step, printable.Line(at.Error))
		if at.Missed {
			r.Status = Failed
		}
	}
	return r
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

func folderName(name string) string { return cmp.Or(unsafeInName.ReplaceAllString(name, "-"), "-") }

func (r *Result) save(folder string, report flow.Report, images []core.Image) (err error) {
	write := func(name string, data []byte) string {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if !filepath.IsLocal(filepath.FromSlash(name)) {
			err = fmt.Errorf("%q is outside the output folder", name)
		} else if failed := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); failed != nil {
			err = failed
		}
		return path
	}
	for i, image := range images {
		if path := write(report.Pictures[i], image.Data); report.Pictures[i] != flow.FailurePicture || report.Failure.Tree == nil {
			r.Pictures = append(r.Pictures, path)
		}
	}
	if at := report.Failure; at != nil && at.Tree != nil {
		r.Screen = write(strings.TrimSuffix(flow.FailurePicture, "jpg")+"xml", at.Tree.XML())
	}
	return err
}

// NextFolder names a folder for a run's files, and removes all but the last twenty before it.
func NextFolder(parent string) string {
	const kept, layout = 20, "20060102-150405.000"
	entries, _ := os.ReadDir(parent) // it is made when there is something to keep
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
		_, err := time.Parse(layout, e.Name())
		return err != nil
	})
	for _, old := range entries[:max(0, len(entries)-kept)] {
		_ = os.RemoveAll(filepath.Join(parent, old.Name())) // the next run tries again
	}
	return filepath.Join(parent, time.Now().UTC().Format(layout))
}
