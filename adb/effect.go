package adb

import (
	"context"
	"path"
	"regexp"
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
)

// Risk is what an action could cost.
type Risk string

// The risks, least first.
const (
	Read   Risk = "read"   // changes nothing
	Act    Risk = "act"    // moves about the phone
	Commit Risk = "commit" // affects another person, sends, spends, or cannot be undone
)

var risks = []Risk{Read, Act, Commit}

// Valid reports whether r is one of the three risks.
func (r Risk) Valid() bool { return slices.Contains(risks, r) }

// Above reports whether r is a greater risk than other.
func (r Risk) Above(other Risk) bool { return slices.Index(risks, r) > slices.Index(risks, other) }

// OrHigher returns the greater of two risks.
func (r Risk) OrHigher(other Risk) Risk {
	if other.Above(r) {
		return other
	}
	return r
}

// Effect is what one call on a [Device] is about to do.
type Effect struct {
	Risk Risk `json:"risk"`
	// Summary is in plain words, and never holds a lock credential.
	Summary string `json:"summary"`
	// App is the package that the call reads or changes, if there is one.
	App string `json:"app,omitempty"`
	// Owners are the packages whose own folders the call names.
	Owners []string `json:"owners,omitempty"`
	// Private marks a read of what the lock screen protects: a content provider, the notifications or a file.
	Private bool `json:"private,omitempty"`
}

func (e Effect) private() Effect {
	e.Private = true
	return e
}

var appFolder = regexp.MustCompile(`(?i)\b(?:android/+(?:media|data|obb)|data/+(?:data|user(?:_de)?/+\d+))/+([\w.]+)`)

// naming adds the owners of the paths in each text.
func (e Effect) naming(texts ...string) Effect {
	for _, text := range texts {
		// Shared storage ignores invisible characters in a name.
		for _, folder := range appFolder.FindAllStringSubmatch(path.Clean(screen.Plain(text)), -1) {
			e.Owners = append(e.Owners, folder[1])
		}
	}
	return e
}

// Guard stands between a caller and the phone. It calls do at most once to let
// the operation happen, or returns an error to refuse it.
type Guard func(ctx context.Context, e Effect, do func(context.Context) error) error
