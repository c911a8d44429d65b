package core

import (
	"context"
	"encoding/json"
	"time"
)

// Heartbeater is a plugin with a routine round.
type Heartbeater interface {
	Heartbeat() Heartbeat
}

// Heartbeat runs as the request PLUGIN.heartbeat, on a schedule or when an
// agent cycles the plugin. Nobody has approved it, so a committing step asks.
type Heartbeat struct {
	// Every is zero for no schedule. The setting "heartbeat" replaces it.
	Every time.Duration
	// Risk, NoDevice and Headless are as in a [Capability].
	Risk     Risk
	NoDevice bool
	Headless bool
	// Run is nil if the plugin turns out to have no heartbeat.
	Run func(context.Context, *Call) (Result, error)
}

// WorkerOwner is a plugin that runs background tasks.
type WorkerOwner interface {
	Workers() []Worker
}

// Worker is the code behind tasks.
type Worker struct {
	Name        string
	Description string
	// Risk, if set, runs it as the request PLUGIN.task_NAME, with a phone.
	// Nobody has approved it, so a committing step asks.
	Risk     Risk
	Headless bool
	// ShouldRun, if set, is asked when a task is due. False puts the run off.
	ShouldRun func(context.Context, TaskSpec) bool
	// CanExecute, if set, is asked instead by [Tasks.RunNow]. An error refuses.
	CanExecute func(context.Context, TaskSpec) error
	// Run gets a nil call if Risk is empty. A positive next becomes the task's interval.
	Run func(ctx context.Context, call *Call, task TaskSpec) (next time.Duration, err error)
}

// TaskSpec is work that is kept in the store until it is done or cancelled.
type TaskSpec struct {
	Name   string `json:"name"` // unique within the plugin
	Worker string `json:"worker"`
	// Every is zero for a task that runs once. The first run is not before
	// NotBefore; without that, it is at once.
	Every     time.Duration `json:"every,omitempty"`
	NotBefore time.Time     `json:"not_before,omitzero"`
	// MaxFailures in a row pause it. Zero means five; a negative number, never.
	MaxFailures int             `json:"max_failures,omitempty"`
	Tags        []string        `json:"tags,omitempty"`
	Device      string          `json:"device,omitempty"`
	Data        json.RawMessage `json:"data,omitempty"`
}

// Tasks is the service that keeps a plugin's tasks.
type Tasks interface {
	// Schedule adds a task, or replaces and resumes the one of that name. An
	// unchanged schedule keeps its next run, so a plugin may call it on every start.
	Schedule(ctx context.Context, task TaskSpec) error
	// Cancel succeeds on a task that is not there.
	Cancel(ctx context.Context, name string) error
	// RunNow makes a task due, even a paused one.
	RunNow(ctx context.Context, name string) error
	// List returns the tasks that have all those tags.
	List(ctx context.Context, tags ...string) ([]TaskSpec, error)
}
