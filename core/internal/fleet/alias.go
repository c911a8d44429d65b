package fleet

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// alias is a person's name for a phone. Its record's key is the name in lower case.
type alias struct {
	Name   string `json:"name"`
	Device string `json:"device"`
}

var aliasPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN]([\pL\pN._ -]{0,38}[\pL\pN])?$`) })

// SetAlias names a phone, in place of any alias that it had. An empty device
// removes the alias.
func (f *Fleet) SetAlias(ctx context.Context, name, device string) error {
	if device == "" {
		return f.aliases.remove(ctx, name)
	}
	if !aliasPattern().MatchString(name) {
		return core.Errorf(core.Invalid, "%q cannot be an alias; use up to 40 letters and digits, with spaces, dots, dashes or underscores between them", name)
	}
	p, err := f.Resolve(ctx, device)
	if err != nil {
		return err
	}
	for _, d := range f.Devices(ctx) {
		if d.ID != p.id && (strings.EqualFold(name, d.ID) || strings.EqualFold(name, d.Serial)) {
			return core.Errorf(core.Conflict, "%q is another phone's serial; choose another alias", name)
		}
	}
	return f.aliases.set(ctx, name, p.id)
}

// aliases is a copy of those in the store, which other runtimes may set too.
type aliases struct {
	stored  kv.Bucket[alias]
	changed func()

	mu  sync.Mutex
	all []alias
}

func newAliases(records store.Records, changed func()) *aliases {
	return &aliases{stored: kv.Bucket[alias]{Records: records, Kind: "alias"}, changed: changed}
}

func (as *aliases) set(ctx context.Context, name, id string) error {
	as.load(ctx)
	defer as.load(ctx)
	former := as.of(id)
	err := as.stored.Update(ctx, strings.ToLower(name), time.Time{}, func(a *alias) error {
		if a.Device != "" && a.Device != id {
			return core.Errorf(core.Conflict, "%q already names phone %s; remove that alias first, or choose another", name, a.Device)
		}
		*a = alias{Name: name, Device: id}
		return nil
	})
	if err != nil || former == "" || strings.EqualFold(former, name) {
		return err
	}
	return as.stored.Delete(ctx, strings.ToLower(former))
}

func (as *aliases) remove(ctx context.Context, name string) error {
	key := strings.ToLower(name)
	_, found, err := as.stored.Get(ctx, key)
	if err != nil {
		return err
	}
	if !found {
		return core.Errorf(core.NotFound, "no phone has the alias %q", name)
	}
	defer as.load(ctx)
	return as.stored.Delete(ctx, key)
}

// load reads the store. If it cannot, the aliases already known stay.
func (as *aliases) load(ctx context.Context) {
	all, err := as.stored.All(ctx)
	if err != nil {
		return
	}
	as.mu.Lock()
	same := slices.Equal(all, as.all)
	as.all = all
	as.mu.Unlock()
	if !same {
		as.changed()
	}
}

// of returns a phone's alias, if it has one.
func (as *aliases) of(id string) string {
	as.mu.Lock()
	defer as.mu.Unlock()
	for _, a := range as.all {
		if a.Device == id {
			return a.Name
		}
	}
	return ""
}

// resolve returns the ID that name is an alias of, else name.
func (as *aliases) resolve(name string) string {
	as.mu.Lock()
	defer as.mu.Unlock()
	for _, a := range as.all {
		if strings.EqualFold(a.Name, name) {
			return a.Device
		}
	}
	return name
}
