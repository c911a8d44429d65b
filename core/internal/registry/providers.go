package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/base/otp"
	"github.com/tapgate/tapgate/internal/base/typo"
)

// provider is a [core.Provider] under its full name.
type provider struct {
	core.Provider
	owner core.Info
	kept  atomic.Pointer[door.Provided] // of one that is not dynamic
}

func (p *loaded) readProviders() error {
	owner, ok := p.plugin.(core.ProviderOwner)
	if !ok {
		return nil
	}
	for _, declared := range owner.Providers() {
		if !partName.MatchString(declared.Name) {
			return fmt.Errorf("the provider's name %q must be letters, digits, - and _", declared.Name)
		}
		declared.Name = p.info.Name + "." + declared.Name
		if declared.Position < -100 || declared.Position > 100 {
			return fmt.Errorf("the position of the provider %s must be from -100 to 100", declared.Name)
		}
		if slices.ContainsFunc(p.providers, func(other *provider) bool { return other.Name == declared.Name }) {
			return fmt.Errorf("the provider %s is declared twice", declared.Name)
		}
		p.providers = append(p.providers, &provider{Provider: declared, owner: p.info})
	}
	return nil
}

// providers returns all that the agent may fetch, in order of position.
func (t toolbox) providers() []*provider {
	providers := t.builtinProviders()
	for _, p := range t.plugins() {
		providers = append(providers, p.providers...)
	}
	slices.SortStableFunc(providers, func(a, b *provider) int { return cmp.Compare(a.Position, b.Position) })
	return providers
}

func (t toolbox) Providers(context.Context) ([]door.Provider, error) {
	var listed []door.Provider
	for _, p := range t.providers() {
		if !p.Private {
			listed = append(listed, door.Provider{Name: p.Name, Description: p.Description})
		}
	}
	return listed, nil
}

func (t toolbox) Provide(ctx context.Context, names []string) ([]door.Provided, error) {
	var chosen []*provider
	var known []string
	for _, p := range t.providers() {
		if slices.Contains(names, p.Name) || len(names) == 0 && !p.Private {
			chosen = append(chosen, p)
		}
		known = append(known, p.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, core.Errorf(core.NotFound, "there is no provider %.100q%s", name, typo.Suggest(name, known))
		}
	}
	provided := make([]door.Provided, len(chosen))
	var group sync.WaitGroup
	for i, p := range chosen {
		group.Go(func() { provided[i] = t.fetch(ctx, p) })
	}
	group.Wait()
	return slices.DeleteFunc(provided, func(p door.Provided) bool { return p.Name == "" }), ctx.Err()
}

// fetch returns the zero value for a provider that fails.
func (t toolbox) fetch(ctx context.Context, p *provider) door.Provided {
	if kept := p.kept.Load(); kept != nil {
		return *kept
	}
	peer := t.peer
	if !p.Dynamic {
		peer = peerOf(p.owner.Name)
	}
	provided, err := peek(ctx, t.r.opts.Host, t.r.opts.Log, peer, p.owner, "", func(ctx context.Context, call *core.Call) (door.Provided, error) {
		if !p.Dynamic {
			call.Phone = nil
		}
		got, err := p.Get(ctx, call)
		provided := door.Provided{Name: p.Name, Text: got.Text, Values: got.Values}
		if err == nil && got.Data != nil {
			var data json.RawMessage // one that JSON cannot hold fails here, alone
			data, err = json.Marshal(got.Data)
			provided.Data = data
		}
		return maskCodes(provided), err
	})
	if err != nil {
		t.r.opts.Log.Debug("a provider yielded nothing", "provider", p.Name, "error", err)
		return door.Provided{}
	}
	if !p.Dynamic {
		p.kept.Store(&provided)
	}
	return provided
}

func maskCodes(p door.Provided) door.Provided {
	result := core.Result{Text: p.Text, Data: p.Data}
	secrets.Values{}.ScrubResult(&result, nil)
	p.Text, p.Data, p.Values = result.Text, result.Data, maps.Clone(p.Values)
	for name, value := range p.Values {
		otp.HideAmong(new(name), &value)
		p.Values[name] = value
	}
	return p
}
