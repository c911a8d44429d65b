package fleet

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const (
	stateLife   = 5 * time.Second
	batteryLife = time.Minute
	pollGap     = time.Second
	// Together the timeouts are less than patience, so that a phone that hangs is still listed in time.
	restoreTimeout = 1500 * time.Millisecond
	askTimeout     = 6 * time.Second
)

// vitals is what a link has said of its phone.
type vitals struct {
	hardware, model, android string
	sdk, battery             int
	hasBattery, locked       bool
	lacksHelper              bool
	app, helperDoubt         string
}

// A monitor keeps the vitals of one link.
type monitor struct {
	rig *adb.Rig

	mu                     sync.Mutex
	vitals                 vitals
	stateRead, batteryRead time.Time
}

// newMonitor reads all of the vitals. What cannot be read stays empty: a phone
// that is still starting takes commands all the same.
func newMonitor(ctx context.Context, rig *adb.Rig) *monitor {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	m := &monitor{rig: rig}
	m.vitals.hardware, _ = rig.Device.Identity(ctx)
	info, _ := rig.Device.Info(ctx)
	m.vitals.model, m.vitals.android, m.vitals.sdk = info.Name, info.Android, info.SDK
	m.read(ctx)
	_, _ = rig.Device.HelperStatus(ctx) // the rig remembers the answer, so that no look waits for it
	m.record(nil, adb.Battery{})
	return m
}

// current returns the vitals as they were last read. A nil monitor has none.
func (m *monitor) current() vitals {
	if m == nil {
		return vitals{}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.vitals
}

// read asks the phone for its state, and for its battery if that reading is old.
func (m *monitor) read(ctx context.Context) (changed bool) {
	m.mu.Lock()
	m.stateRead = time.Now() // so that a phone that hangs does not hold up the others
	withBattery := time.Since(m.batteryRead) >= batteryLife
	if withBattery {
		m.batteryRead = m.stateRead
	}
	m.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	var state *adb.State
	if read, err := m.rig.Device.State(ctx); err == nil {
		state = &read
	}
	var battery adb.Battery
	if withBattery {
		battery, _ = m.rig.Device.Battery(ctx) // not Present, then
	}
	return m.record(state, battery)
}

// record keeps a state unless it is nil, and a battery if it is present.
func (m *monitor) record(state *adb.State, battery adb.Battery) (changed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before, v := m.vitals, &m.vitals
	if state != nil {
		v.locked, v.app = state.Locked, state.App
	}
	if battery.Present {
		v.hasBattery, v.battery = true, battery.Percent
	}
	v.lacksHelper, v.helperDoubt = m.rig.LacksHelper(), m.rig.HelperDoubt()
	m.stateRead = time.Now()
	return *v != before
}

// due says when the state was read, and whether it or the battery is old.
func (m *monitor) due() (read time.Time, old bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stateRead, time.Since(m.stateRead) >= stateLife || time.Since(m.batteryRead) >= batteryLife
}

// poller reads the phones while anyone watches. It reads one at a time, so that
// a large fleet costs no more than a small one and is only refreshed less often.
type poller struct {
	monitors func() []*monitor
	changed  func()
	watchers atomic.Int64
	wake     chan struct{}
}

func (p *poller) watch() (stop func()) {
	p.watchers.Add(1)
	wait.Nudge(p.wake)
	return sync.OnceFunc(func() { p.watchers.Add(-1) })
}

func (p *poller) run(ctx context.Context) {
	var reads sync.WaitGroup
	defer reads.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.wake:
		}
		for p.watchers.Load() > 0 && ctx.Err() == nil {
			if m := p.stalest(); m != nil {
				reads.Go(func() {
					if m.read(ctx) {
						p.changed()
					}
				})
			}
			_ = wait.Sleep(ctx, pollGap) // the loop sees its end
		}
	}
}

// stalest returns nil if no reading is old.
func (p *poller) stalest() (stalest *monitor) {
	var earliest time.Time
	for _, m := range p.monitors() {
		if read, old := m.due(); old && (stalest == nil || read.Before(earliest)) {
			stalest, earliest = m, read
		}
	}
	return stalest
}
