package fleet

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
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
		return f.removeAlias(ctx, name)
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
	defer f.loadAliases(ctx)
	f.loadAliases(ctx)
	former := p.Info().Alias
	err = f.aliases.Update(ctx, strings.ToLower(name), time.Time{}, func(a *alias) error {
		if a.Device != "" && a.Device != p.id {
			return core.Errorf(core.Conflict, "%q already names phone %s; remove that alias first, or choose another", name, a.Device)
		}
		*a = alias{Name: name, Device: p.id}
		return nil
	})
	if err != nil || former == "" || strings.EqualFold(former, name) {
		return err
	}
	return f.aliases.Delete(ctx, strings.ToLower(former))
}

func (f *Fleet) removeAlias(ctx context.Context, name string) error {
	key := strings.ToLower(name)
	_, found, err := f.aliases.Get(ctx, key)
	if err != nil {
		return err
	}
	if !found {
		return core.Errorf(core.NotFound, "no phone has the alias %q", name)
	}
	defer f.loadAliases(ctx)
	return f.aliases.Delete(ctx, key)
}

// loadAliases reads the aliases, which other runtimes may set too. If the
// store cannot be read, those already known stay.
func (f *Fleet) loadAliases(ctx context.Context) {
	named, err := f.aliases.All(ctx)
	f.mu.Lock()
	same := slices.Equal(named, f.named)
	f.mu.Unlock()
	if err == nil && !same {
		f.change(func() { f.named = named })
	}
}

func (f *Fleet) aliasOf(id string) string {
	for _, a := range f.named {
		if a.Device == id {
			return a.Name
		}
	}
	return ""
}

// target returns the ID that name is an alias of, else name. An ID wins over an alias.
func (f *Fleet) target(name string) string {
	for _, a := range f.named {
		if f.phones[name] == nil && strings.EqualFold(a.Name, name) {
			return a.Device
		}
	}
	return name
}
