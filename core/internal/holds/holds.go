// Package holds keeps what makes an approved request wait: a pause, an operator
// at the wheel, or another agent's lease or turn. If the store cannot say whether
// there is a hold, there is one. An operator's own actions are never held.
package holds

import (
	"context"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/store/kv"
)

const maxClaim = 24 * time.Hour

// Hold is why an approved request cannot run yet.
type Hold struct {
	Note string
	// Yields gives up the request's place in line, since the one that it waits for needs the phone.
	Yields bool
	// Lasting holds end only with news, so they are not polled.
	Lasting bool
}

func (h *Hold) Error() string { return h.Note }

// Unreadable is the hold of a store that cannot be read.
func Unreadable(err error) error { return &Hold{Note: "the store cannot be read: " + err.Error()} }

// claim is an operator's hold on the wheel, or an agent's lease.
type claim struct {
	Device  string    `json:"device"`
	Name    string    `json:"name"`
	Session string    `json:"seat"`
	Until   time.Time `json:"until"`
	// Turn marks a lease that was not asked for: see [Turns].
	Turn bool `json:"turn,omitempty"`
}

// Holds is safe for concurrent use, by several runtimes too.
type Holds struct {
	Pause *Pause
	// Changed fires when a hold, or a phone, may have come or gone.
	Changed wait.Signal

	wheels, leases kv.Bucket[claim]      // by device
	paused         kv.Bucket[AgentPause] // by agent
	disconnected   kv.Bucket[string]     // by connection: who did it
	journal        store.Journal
}

// New returns the holds of a home folder. changed hears of a pause or its end, and must not block.
func New(home string, records store.Records, journal store.Journal, changed func()) *Holds {
	return &Holds{
		Pause: newPause(home, records, journal, changed), journal: journal,
		wheels:       kv.Bucket[claim]{Records: records, Kind: "wheel"},
		leases:       kv.Bucket[claim]{Records: records, Kind: "lease"},
		paused:       kv.Bucket[AgentPause]{Records: records, Kind: "agent_pause"},
		disconnected: kv.Bucket[string]{Records: records, Kind: "disconnected"},
	}
}

// Check returns the [Hold] on a caller's use of a phone, if there is one. A lease holds only what changes the phone.
func (h *Holds) Check(ctx context.Context, c session.Caller, device string, changes bool) error {
	if c.IsOperator() {
		return nil
	}
	if paused, err := h.Pause.On(ctx); err != nil {
		return Unreadable(err)
	} else if paused {
		return &Hold{Note: "tapgate is paused; it runs when the person lets work go on", Lasting: true}
	}
	if err := h.checkAgent(ctx, c); err != nil || device == "" {
		return err
	}
	if wheel, taken, err := h.wheels.Get(ctx, device); err != nil {
		return Unreadable(err)
	} else if taken {
		return &Hold{Note: wheel.Name + " is driving this phone by hand; it runs when they let go"}
	}
	if !changes {
		return nil
	}
	if err := h.CheckLease(ctx, c, device); err != nil {
		return &Hold{Note: err.Error(), Yields: true}
	}
	return nil
}

// Wheel gives a person a phone to themselves for d, or with d zero takes it back.
func (h *Holds) Wheel(ctx context.Context, person, device string, d time.Duration) error {
	if d < 0 || d > maxClaim {
		return core.Errorf(core.Invalid, "the wheel is taken for up to 24h at a time")
	}
	mine := claim{Device: device, Name: person, Until: ledger.Now().Add(d)}
	renewal := false
	err := h.wheels.Update(ctx, device, mine.Until, func(held *claim) error {
		if held.Name != "" && held.Name != mine.Name {
			return core.Errorf(core.Conflict, "%s has the wheel of %s; ask them to let go", held.Name, device)
		}
		renewal, *held = held.Name != "", mine
		return nil
	})
	switch {
	case err != nil || renewal == (d > 0):
		return err
	case d > 0:
		return h.journal.Note(ctx, person, "took the wheel of "+device)
	}
	return h.journal.Note(ctx, person, "let go of the wheel of "+device)
}

// Mark says in each device who holds it.
func (h *Holds) Mark(ctx context.Context, devices []core.Device) ([]core.Device, error) {
	leases, err := h.leases.All(ctx)
	if err != nil {
		return nil, err
	}
	wheels, err := h.wheels.All(ctx)
	for i := range devices {
		d := &devices[i]
		d.LeasedTo, d.DrivenBy = holder(leases, d.ID), holder(wheels, d.ID)
	}
	return devices, err
}

func holder(claims []claim, device string) string {
	if i := slices.IndexFunc(claims, func(c claim) bool { return c.Device == device && !c.Turn }); i >= 0 {
		return claims[i].Name
	}
	return ""
}
