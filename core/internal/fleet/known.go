package fleet

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/policy"
)

const (
	// appsLife is how long a phone's list of apps is taken to stand.
	appsLife     = time.Minute
	readsAtATime = 16
)

// appList is a phone's packages, in every profile, as they were last listed.
type appList struct {
	mu    sync.Mutex
	names []string
	asked time.Time
}

// Known describes every phone that has been seen, here or away, for checking
// the names in rules. It asks a phone for its apps only if a rule names an app.
func (f *Fleet) Known(ctx context.Context, rules policy.Rules) []policy.Phone {
	withApps := slices.ContainsFunc(rules, func(r policy.Rule) bool { return r.App != "" })
	if !withApps && !slices.ContainsFunc(rules, func(r policy.Rule) bool { return r.Device != "" }) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience/2)
	defer cancel()
	claims, _ := f.ids.claims.All(ctx) // without the store, those that are here have to do
	devices := f.Devices(ctx)

	f.mu.Lock()
	for _, c := range claims {
		if !slices.ContainsFunc(devices, func(d core.Device) bool { return d.ID == c.ID }) {
			devices = append(devices, core.Device{ID: c.ID, Alias: f.aliases.of(c.ID)})
		}
	}
	known := make([]policy.Phone, len(devices))
	seen := make([]*Phone, len(devices))
	for i, d := range devices {
		known[i].Names = append(groupsOf(d, f.config.ADB.Groups), d.ID, d.Serial, d.Alias)
		seen[i] = f.phones[d.ID]
	}
	f.mu.Unlock()

	var reads errgroup.Group
	reads.SetLimit(readsAtATime)
	for i, p := range seen {
		if withApps && p != nil {
			reads.Go(func() error {
				known[i].Apps = p.apps.current(ctx, p.Rig().Device)
				return nil
			})
		}
	}
	_ = reads.Wait() // none fails
	return known
}

// current keeps the old list of a phone that does not answer.
func (l *appList) current(ctx context.Context, d *adb.Device) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.asked) < appsLife || ctx.Err() != nil {
		return l.names
	}
	l.asked = time.Now()
	if names, err := d.Packages(ctx); err == nil {
		profiles, _ := d.Profiles(ctx) // most phones have none
		for _, profile := range profiles {
			names = append(names, profile.Packages...)
		}
		l.names = names
	}
	return l.names
}
