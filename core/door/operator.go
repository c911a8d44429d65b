package door

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

// Person is who stands at the operators' door. The journal names them.
type Person struct {
	Name string    `json:"name"`
	Role core.Role `json:"role"`
	// Serial is the client's ANDROID_SERIAL.
	Serial string `json:"serial,omitempty"`
}

// Operator is one person's view of a runtime. What their role does not allow
// is [core.Forbidden].
type Operator interface {
	Queue
	Rulebook
	Agents
	Journal
	Recaps
	Phones
	Plugins
	Pilot
	Calibration
	// Proposer runs the operator's own actions. A read or an act is approved
	// by being proposed; a commit is pending until they confirm it with Decide.
	Proposer
}

// Queue is the waiting requests and the ways to decide them.
type Queue interface {
	Status(ctx context.Context) (Status, error)
	// Watch calls f with each event until ctx ends, starting with a Sync.
	Watch(ctx context.Context, w Watching, f func(Event)) error
	// Decide approves or denies. The first decision wins; a later one, or one
	// on an old revision, is a [core.Conflict] that says what happened.
	Decide(ctx context.Context, v Verdict) (core.Request, error)
	// Edit replaces a pending request's parameters. It is aimed and judged
	// anew, and stays pending under a new revision.
	Edit(ctx context.Context, e Edit) (core.Request, error)
	// Retry proposes an expired request again, in its agent's name. Undo proposes
	// the call that takes back a request, as the operator's own. Either is aimed
	// and judged afresh, and is pending until it is decided, whatever rules allow.
	Retry(ctx context.Context, id string) (core.Request, error)
	Undo(ctx context.Context, id string) (core.Request, error)
	// Pause stops or restarts all dispatch but the operators' own.
	Pause(ctx context.Context, paused bool) error
	Grants(ctx context.Context) ([]Grant, error)
	Revoke(ctx context.Context, grantID string) error
	Explain(ctx context.Context, c Case) (core.Ruling, error)
}

// Journal is every request, past and present.
type Journal interface {
	Requests(ctx context.Context, q core.Query) ([]core.Request, error)
	Request(ctx context.Context, id string) (core.Request, error)
	// Snapshot is the screen that a request is decided on; [core.NotFound] if it has none.
	Snapshot(ctx context.Context, id string) (core.Snapshot, error)
	// Screens are those kept from before and after a request.
	Screens(ctx context.Context, id string) (core.Screens, error)
	Verify(ctx context.Context) (store.Verification, error)
}

// Phones is the live view of the phones. An empty device means the default one.
type Phones interface {
	Devices(ctx context.Context) ([]core.Device, error)
	// Look reads a screen, subject to the policy. The operator's own element
	// numbers then refer to it.
	Look(ctx context.Context, l Looking) (core.Snapshot, error)
	// Judge says what tapping each element of a screen would be or, given a
	// point, the one thing that a tap there would hit.
	Judge(ctx context.Context, j Judging) ([]Element, error)
	// Wheel holds agents off a phone for a time. A console renews it while it
	// drives, so that one that dies lets go.
	Wheel(ctx context.Context, w Wheel) error
	// Logcat follows a phone's log until ctx ends.
	Logcat(ctx context.Context, device string, f func(line string)) error
	// Touches reports where a finger touches the phone itself until ctx ends.
	Touches(ctx context.Context, device string, f func(screen.Point)) error
}

// Status is the runtime at a glance.
type Status struct {
	Runtime   string    `json:"runtime"`
	Version   string    `json:"version"`
	PID       int       `json:"pid"`
	StartedAt time.Time `json:"started_at"`
	Config    string    `json:"config"` // the file's path
	// ADBServers are the addresses of its adb servers.
	ADBServers []string `json:"adb_servers"`
	Paused     bool     `json:"paused"`
	Pending    int      `json:"pending"`
	Agents     []string `json:"agents"` // one name for each connection
	Operators  int      `json:"operators"`
	Grants     []Grant  `json:"grants"`
	// Problems need a person: a broken config, a missing adb, a full disk.
	Problems []string `json:"problems"`
	// Pruned is what retention has removed from the journal.
	Pruned store.Pruned `json:"pruned,omitzero"`
	// Team is the other runtimes that share its store. Agents, Operators and Problems include theirs.
	Team []Teammate `json:"team,omitempty"`
	// You is the person who asked.
	You Person `json:"you"`
}

// Teammate is another live runtime on the same store.
type Teammate struct {
	Runtime string `json:"runtime"`
	Host    string `json:"host"`
	Devices int    `json:"devices"`
}

// Watching says where a stream of events starts.
type Watching struct {
	// After is the last cursor seen. The changes since then follow the Sync.
	After string `json:"after,omitempty"`
	// Attending counts the watcher as an operator who will see arrivals.
	Attending bool `json:"attending,omitempty"`
	// RequestsOnly spares the phones: their vitals are not kept fresh for this watcher.
	RequestsOnly bool `json:"requests_only,omitempty"`
}

// EventKind says which fields of an [Event] are set.
type EventKind string

// The kinds of event.
const (
	Sync           EventKind = "sync"     // Status, Devices and Open replace all that was known
	RequestChanged EventKind = "request"  // Request and State; ignore one whose Version is not newer
	Progressed     EventKind = "progress" // RequestID and Message
	DevicesChanged EventKind = "devices"  // Devices
	StatusChanged  EventKind = "status"   // Status
	PluginsChanged EventKind = "plugins"  // nothing: ask again
	Disconnected   EventKind = "lost"     // Message; made by a client, which then reconnects
)

// Event is one change in a runtime.
type Event struct {
	Kind    EventKind     `json:"kind"`
	Cursor  string        `json:"cursor,omitempty"`
	Status  *Status       `json:"status,omitempty"`
	Devices []core.Device `json:"devices,omitempty"`
	// Open holds the requests that are not settled, oldest first.
	Open      []core.Request `json:"open,omitempty"`
	Request   *core.Request  `json:"request,omitempty"`
	State     core.State     `json:"state,omitempty"` // the one it entered; Request may be further on
	RequestID string         `json:"request_id,omitempty"`
	Message   string         `json:"message,omitempty"`
}

// Verdict decides one request.
type Verdict struct {
	ID string `json:"id"`
	// Revision is the one that the operator saw. An approval must name it.
	Revision int    `json:"revision,omitempty"`
	Approve  bool   `json:"approve"`
	Reason   string `json:"reason,omitempty"`
	Answer   string `json:"answer,omitempty"` // one of a question's options
	// Revise makes a denial ask the agent to propose it again, changed as Reason says.
	Revise bool `json:"revise,omitempty"`
	// Harmless also remembers that the request's Unrecognised control only
	// navigates, which makes it an act from now on.
	Harmless bool `json:"harmless,omitempty"`
	// Grant also lets this agent act on this phone for that long: in the
	// request's app, or with AllApps in every app that is not denied.
	Grant   time.Duration `json:"grant,omitempty"`
	AllApps bool          `json:"all_apps,omitempty"`
}

// Edit changes what a request would do.
type Edit struct {
	ID       string          `json:"id"`
	Revision int             `json:"revision"`
	Params   json.RawMessage `json:"params"`
}

// Grant lets one agent's connection act without asking. It never covers a commit.
type Grant struct {
	ID         string    `json:"id"`
	Agent      string    `json:"agent"`
	Connection string    `json:"connection,omitempty"`
	Device     string    `json:"device"`
	App        string    `json:"app,omitempty"` // empty means every app
	By         string    `json:"by"`
	ExpiresAt  time.Time `json:"expires_at"`
}

// Case is a request that might be made. An empty risk means the
// capability's own, and an empty device the phone that the request would get.
type Case struct {
	Capability string       `json:"capability"`
	Agent      string       `json:"agent,omitempty"`
	Device     string       `json:"device,omitempty"`
	App        string       `json:"app,omitempty"`
	Risk       core.Risk    `json:"risk,omitempty"`
	Channel    core.Channel `json:"channel,omitempty"`
	// Params is a JSON object, which the plugin resolves as it would for a
	// request. Without it, the rules that have params are left out.
	Params string `json:"params,omitempty"`
}

// Looking says what to read of a screen besides its tree.
type Looking struct {
	Device  string `json:"device,omitempty"`
	Picture bool   `json:"picture,omitempty"`
}

// Judging names a screen, and perhaps a point on it.
type Judging struct {
	Screen core.Snapshot `json:"screen"`
	At     *screen.Point `json:"at,omitempty"`
}

// Element is a control, and what a tap on it would be.
type Element struct {
	Number     int         `json:"number"`
	Text       string      `json:"text"`
	Class      string      `json:"class,omitempty"`
	ResourceID string      `json:"resource_id,omitempty"`
	Bounds     screen.Rect `json:"bounds"`
	Selector   string      `json:"selector"`
	Risk       core.Risk   `json:"risk"`
	Why        string      `json:"why,omitempty"`
}

// Wheel takes a phone for a time. Zero lets go.
type Wheel struct {
	Device string        `json:"device,omitempty"`
	For    time.Duration `json:"for,omitempty"`
}
