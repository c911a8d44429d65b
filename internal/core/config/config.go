// Package config reads config.yaml and keeps it current.
//
// A file is taken whole or not at all, and an error names its line. While it is
// broken or missing, or has only just been cut short, the last good denials stay in force.
package config

import (
	"encoding/json"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/policy"
)

// Config is a checked config file with its defaults filled in. It is never
// changed once it has been loaded.
type Config struct {
	// Path is the file that it came from, whether or not that exists.
	Path     string
	ADB      ADB
	Approval Approval
	Policy   policy.Rules
	// CommitWords add to the words that make a tap a commit.
	CommitWords []string
	// Limits replace the rate limits that plugins declare, by capability in lower case.
	Limits  map[string]core.RateLimit
	Budgets []Budget
	Turns   Turns
	Journal Journal
	// Store is empty for the home folder's SQLite file, or a URL.
	Store   string
	Plugins []Plugin // in the file's order
	Console Console
}

// ADB says where the phones are.
type ADB struct {
	Serial string
	// Servers is empty for the one that adb's own variables name.
	Servers []Server
	// Groups maps a group's name to patterns of device IDs and aliases.
	Groups map[string][]string
}

// Server is one adb server of several.
type Server struct {
	Name    string
	Address string
}

// Approval holds a request's life, and how long one tool call is held.
type Approval struct {
	Timeout time.Duration
	Wait    time.Duration
	// DetachedTimeout is the life of a request that is proposed with detach.
	DetachedTimeout time.Duration
}

// Budget bounds each agent whose name matches, in every window. The first
// that matches applies, and a zero bound is none.
type Budget struct {
	Agent  string
	Steps  int
	Time   time.Duration
	Window time.Duration
}

// Turns says how agents share a phone's screen. One keeps it until it has been idle for
// Rest, and for at most Longest once another waits. With a Longest of zero there are no turns.
type Turns struct {
	Rest    time.Duration
	Longest time.Duration
}

// Journal bounds what is kept. Zero is no bound.
type Journal struct {
	MaxAge   time.Duration
	MaxBytes int64
}

// Plugin is one entry under "plugins".
type Plugin struct {
	Name    string
	Enabled bool
	Package string
	// Settings is an object of the entry's other keys.
	Settings json.RawMessage
}

// Console holds the console's looks and keys.
type Console struct {
	Theme   string
	Picture string              // how the phone is drawn; empty means the best that the terminal can do
	Keys    map[string][]string // by action
}

// Default returns the meaning of an empty file.
func Default() *Config {
	return &Config{
		Approval: Approval{Timeout: 5 * time.Minute, Wait: 45 * time.Second, DetachedTimeout: 12 * time.Hour},
		Journal:  Journal{MaxAge: 90 * 24 * time.Hour, MaxBytes: 2 << 30},
		Turns:    Turns{Rest: 20 * time.Second, Longest: 2 * time.Minute},
	}
}
