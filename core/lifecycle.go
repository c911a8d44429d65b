package core

import (
	"context"
	"encoding/json"
	"log/slog"
)

// A plugin loads in phases: Condition, Init, Tables, Services, Start. Each is
// handed a type that holds only what is ready by then. A hook's context ends
// when the hook returns. A reload runs Destroy and then every phase again.

// Conditional is a plugin that only applies in some environments.
type Conditional interface {
	// Condition returns what is missing, such as a key, or nil to be loaded.
	Condition(Setup) error
}

// Initializer is a plugin with something to set up. Info is read again after
// Init, and Capabilities only then.
type Initializer interface {
	Init(context.Context, Setup) error
}

// TableOwner is a plugin with tables of its own.
type TableOwner interface {
	Tables() []Table
}

// Starter is a plugin with a last hook, run once its services have started.
type Starter interface {
	Start(context.Context, Runtime) error
}

// Destroyer is a plugin with something to release. Destroy follows every call
// of Init, even one that failed.
type Destroyer interface {
	Destroy(context.Context) error
}

// Setup is what a plugin has from the first.
type Setup struct {
	// Settings is its entry in the config, checked against Info.Settings and
	// with that schema's defaults. It is always an object.
	Settings json.RawMessage
	// Dir is a folder of its own. It is made after Condition, and outlives the runtime.
	Dir string
	// Home is the runtime's folder, which holds its rules and secrets.
	Home string
	Log  *slog.Logger
	// Secret reads one of the operator's named secrets.
	Secret func(name string) (string, error)
}

// Decode copies the settings into v.
func (s Setup) Decode(v any) error { return json.Unmarshal(s.Settings, v) }

// Resources is what a plugin has while its services start.
type Resources struct {
	Setup
	// Tables is nil unless the plugin is a [TableOwner].
	Tables Tables
	// Services finds the runtime's own, and those of the plugins already loaded.
	Services Services
}

// Runtime is all that a plugin has. It may be kept until Destroy.
type Runtime struct {
	Resources
	// Emit sends the event PLUGIN.name to its subscribers. It never blocks.
	Emit func(name string, data any)
}

// StatusReporter is a plugin that can say whether it is able to work.
type StatusReporter interface {
	// Status gets a read-only phone, or nil if there is no usable one.
	Status(context.Context, *Call) (Status, error)
}

// Status is a plugin's own word on whether it can work.
type Status struct {
	Ready   bool   `json:"ready"`
	Message string `json:"message,omitempty"`
	// RateLimits gains those of its capabilities from the runtime.
	RateLimits []Allowance       `json:"rate_limits,omitempty"`
	Metadata   map[string]string `json:"metadata,omitempty"`
	// NeedsCalibration is set by the runtime: the locators that have neither a
	// selector nor a point on this phone, whose point has drifted, or that a check found missing.
	NeedsCalibration []string `json:"needs_calibration,omitempty"`
}
