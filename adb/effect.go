package adb

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
)

// Level says how much an operation changes. Levels are ordered.
type Level int

const (
	// Read changes nothing.
	Read Level = iota
	// Act moves about the phone.
	Act
	// Commit affects another person, sends, spends, or cannot be undone.
	Commit
)

var levelNames = []string{"read", "act", "commit"}

func (l Level) String() string {
	if l < Read || l > Commit {
		return fmt.Sprintf("level(%d)", int(l))
	}
	return levelNames[l]
}

// MarshalText gives "read", "act" or "commit".
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads what MarshalText gives.
func (l *Level) UnmarshalText(text []byte) error {
	i := slices.Index(levelNames, string(text))
	if i < 0 {
		return fmt.Errorf("unknown risk %q; use read, act or commit", text)
	}
	*l = Level(i)
	return nil
}

// Effect is what one call on a [Device] is about to do.
type Effect struct {
	Level Level `json:"level"`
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
