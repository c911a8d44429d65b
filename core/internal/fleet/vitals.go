package fleet

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tapgate/tapgate/adb"
)

// A watcher's phones are read one at a time, so that a large fleet costs no
// more than a small one and is only refreshed less often.
const (
	stateLife   = 5 * time.Second
	batteryLife = time.Minute
	pollGap     = time.Second
	// Together the timeouts are less than patience, so that a phone that hangs is still listed in time.
	restoreTimeout = 1500 * time.Millisecond
	askTimeout     = 6 * time.Second
	readsAtATime   = 16
)

// vitals is what a link has said of its phone.
type vitals struct {
	hardware, model, android string
	sdk, battery             int
	hasBattery, locked       bool
	lacksHelper              bool
	app, helperDoubt         string
}

func (v *vitals) see(state adb.State) { v.locked, v.app = state.Locked, state.App }

// introduce reads all of the vitals. What cannot be read stays empty: a phone
// that is still starting takes commands all the same.
func introduce(ctx context.Context, rig *adb.Rig) vitals {
	d := rig.Device
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	var v vitals
	v.hardware, _ = d.Identity(ctx)
	info, _ := d.Info(ctx)
	v.model, v.android, v.sdk = info.Name, info.Android, info.SDK
	measure(ctx, d, true)(&v)
	_, _ = d.HelperStatus(ctx) // the rig remembers the answer, so that no look waits for it
	v.lacksHelper, v.helperDoubt = rig.LacksHelper(), rig.HelperDoubt()
	return v
}

// admit identifies a new link, and undoes any typing that a restart cut off. It
// keeps trying that, since a phone answers adb well before it can switch keyboards.
func (f *Fleet) admit(ctx context.Context, l *link) {
	const tries, gap = 60, 5 * time.Second
	restore := func() (settled bool) {
		ctx, cancel := context.WithTimeout(ctx, restoreTimeout)
		defer cancel()
		err := l.rig.Device.RestoreKeyboard(ctx)
		return err == nil || errors.Is(err, adb.ErrUnavailable)
	}
	settled := restore()
	f.identify(ctx, l)
	for try := 0; !settled && try < tries; try++ {
		select {
		case <-time.After(gap):
			settled = restore()
		case <-ctx.Done():
			return
		}
	}
}

// measure reads the vitals that change, and returns how to record them.
func measure(ctx context.Context, d *adb.Device, withBattery bool) func(*vitals) {
	state, stateErr := d.State(ctx)
	var battery adb.Battery
	if withBattery {
		battery, _ = d.Battery(ctx) // not Present, then
	}
	return func(v *vitals) {
		if stateErr == nil {
			v.see(state)
		}
		if battery.Present {
			v.hasBattery, v.battery = true, battery.Percent
		}
	}
}

// learn records a reading, and announces it only if it is news.
func (f *Fleet) learn(l *link, record func(*vitals)) {
	f.mu.Lock()
	before := l.vitals
	record(&l.vitals)
	l.stateRead, l.vitals.lacksHelper, l.vitals.helperDoubt = time.Now(), l.rig.LacksHelper(), l.rig.HelperDoubt()
	changed := l.vitals != before
	f.mu.Unlock()
	if changed {
		f.opts.Changed()
	}
}

// Watch keeps battery, lock and app fresh until stop is called.
func (f *Fleet) Watch() (stop func()) {
	count := func(n int) {
		f.mu.Lock()
		f.watchers += n
		f.mu.Unlock()
		f.nudge()
	}
	count(1)
	return sync.OnceFunc(func() { count(-1) })
}

// Refresh reads the phones whose vitals are old, for a list that someone has
// asked for. It does not wait long for a slow one.
func (f *Fleet) Refresh(ctx context.Context) {
	f.loadAliases(ctx)
	ctx, cancel := context.WithTimeout(ctx, patience/4)
	defer cancel()
	var reads errgroup.Group
	reads.SetLimit(readsAtATime)
	f.mu.Lock()
	old := f.olderThan(pollGap)
	f.mu.Unlock()
	for _, l := range old {
		reads.Go(func() error {
			if ctx.Err() == nil {
				f.read(ctx, l)
			}
			return nil
		})
	}
	_ = reads.Wait() // none fails
}

// olderThan lists the links in use that have gone unread for that long.
func (f *Fleet) olderThan(age time.Duration) []*link {
	var old []*link
	for l := range f.links() {
		if l.phone != nil && l.phone.link() == l && (time.Since(l.stateRead) >= age || time.Since(l.batteryRead) >= batteryLife) {
			old = append(old, l)
		}
	}
	return old
}

// nextPoll never fires without a watcher.
func (f *Fleet) nextPoll() <-chan time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.watchers == 0 {
		return nil
	}
	return time.After(time.Until(f.polled.Add(pollGap)))
}

func (f *Fleet) pollStalest(ctx context.Context, work *sync.WaitGroup) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.polled = time.Now()
	if old := f.olderThan(stateLife); len(old) > 0 {
		l := slices.MinFunc(old, func(a, b *link) int { return a.stateRead.Compare(b.stateRead) })
		work.Go(func() { f.read(ctx, l) })
	}
}

func (f *Fleet) read(ctx context.Context, l *link) {
	f.mu.Lock()
	l.stateRead = time.Now() // so that a phone that hangs does not hold up the others
	withBattery := time.Since(l.batteryRead) >= batteryLife
	if withBattery {
		l.batteryRead = l.stateRead
	}
	f.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	f.learn(l, measure(ctx, l.rig.Device, withBattery))
}
