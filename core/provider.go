package core

import "context"

// ProviderOwner is a plugin that gives agents context.
type ProviderOwner interface {
	Providers() []Provider
}

// Provider is a source of context, offered as PLUGIN.NAME. One that fails yields nothing.
type Provider struct {
	Name        string
	Description string
	// Position orders providers, from -100 to 100.
	Position int
	// Dynamic ones are fetched on every call, as the agent that asks, with a
	// read-only phone or nil. Others are fetched once for everyone, with no phone.
	Dynamic bool
	// Private ones are only fetched by name.
	Private bool
	Get     func(context.Context, *Call) (Provided, error)
}

// Provided is what a provider gives.
type Provided struct {
	Text   string
	Values map[string]string
	Data   any
}

// EvaluatorOwner is a plugin that reflects on what agents do.
type EvaluatorOwner interface {
	Evaluators() []Evaluator
}

// Evaluator runs after each action that succeeded, and each reply of the
// built-in agent. It can neither delay nor undo them.
type Evaluator struct {
	Name string
	// AlwaysRun also runs it after a request that ended in any other way.
	AlwaysRun bool
	// Validate, if set, picks the turns that it runs on.
	Validate func(Turn) bool
	// Run returns what the turn's agent should remember. The "memories"
	// provider gives that back to it.
	Run func(context.Context, Turn) (memories []string, err error)
}

// Turn is one thing that an agent did: a settled Request or a Reply.
type Turn struct {
	Agent   string
	Request *Request
	Reply   string
}
