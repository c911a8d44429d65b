package core

import "context"

// Subscriber is a plugin that hears of events.
type Subscriber interface {
	Subscriptions() []Subscription
}

// Subscription handles one kind of event, in order. A handler that falls far
// behind loses events rather than hold anyone up.
type Subscription struct {
	Kind   EventKind
	Handle func(context.Context, Event) error
}

// EventKind is one of the constants, or PLUGIN.NAME for what a plugin emits.
type EventKind string

// The runtime's own events.
const (
	RequestWaiting  EventKind = "request.waiting"  // Request is pending, perhaps again
	RequestDecided  EventKind = "request.decided"  // Request was approved or denied
	RequestStarted  EventKind = "request.started"  // Request is running
	RequestSettled  EventKind = "request.settled"  // Request has ended, in whatever way
	DevicesChanged  EventKind = "devices.changed"  // Devices
	MessageReceived EventKind = "message.received" // Text is a goal for the built-in agent
	MessageSent     EventKind = "message.sent"     // Text is a reply of the built-in agent
)

// Event is something that happened in this runtime. Handlers share it, and must not change it.
type Event struct {
	Kind    EventKind
	Request *Request
	Devices []Device
	Text    string
	Data    any // from a plugin
}
