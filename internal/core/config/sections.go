package config

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/policy"
)

func (c *Config) read(v value) error {
	return fields{
		"adb": fields{
			"serial":  text(&c.ADB.Serial),
			"servers": listOf(&c.ADB.Servers, "server", c.ADB.readServer),
			"groups":  wordLists(&c.ADB.Groups),
		}.read,
		"approval":     fields{"timeout": period(&c.Approval.Timeout), "wait": duration(&c.Approval.Wait), "detached_timeout": period(&c.Approval.DetachedTimeout)}.read,
		"policy":       listOf((*[]policy.Rule)(&c.Policy), "rule", readRule),
		"commit_words": optional(oneOrMore(&c.CommitWords, word)),
		"limits":       c.readLimits,
		"budgets":      listOf(&c.Budgets, "budget", readBudget),
		"turns":        fields{"rest": duration(&c.Turns.Rest), "longest": duration(&c.Turns.Longest)}.read,
		"journal":      fields{"max_age": age(&c.Journal.MaxAge), "max_size": size(&c.Journal.MaxBytes)}.read,
		"store":        c.readStore,
		"plugins":      c.readPlugins,
		"console": fields{
			"theme":   text(&c.Console.Theme),
			"picture": text(&c.Console.Picture),
			"keys":    wordLists(&c.Console.Keys),
		}.read,
		// pi-droid's own section is accepted, so that its config loads, and has no effect.
		"routing": fields{"enabled": boolean(new(bool)), "file": text(new(string))}.read,
	}.read(v)
}

func readRule(r *policy.Rule, v value) error {
	err := fields{
		"effect":     oneOf(&r.Effect, core.Allow, core.Ask, core.Deny),
		"agent":      word(&r.Agent),
		"device":     word(&r.Device),
		"app":        shaped(&r.App, appPattern, "use one package name such as com.android.settings; * and ? are the only wildcards"),
		"capability": shaped(&r.Capability, capabilityPattern, "use one name such as android.tap or messages.*"),
		"risk":       oneOf(&r.Risk, core.Read, core.Act, core.Commit),
		"channel":    oneOf(&r.Channel, core.Stdio, core.HTTP, core.CLI, core.Task, core.Console),
		"flow":       shaped(&r.Flow, flowHash, "give the whole hash that tapgate test --check prints"),
		"params":     wordLists(&r.Params),
		"reason":     text(&r.Reason),
		"roles":      oneOrMore(&r.Roles, func(role *core.Role) reader { return oneOf(role, core.Operator, core.Owner) }),
	}.read(v)
	switch {
	case err != nil:
		return err
	case r.Effect == "":
		return v.errorf("%s has no effect; add effect: allow, ask or deny", v.name)
	case r.Params != nil && len(r.Params) == 0:
		return v.errorf("%s has empty params; write them like params: {to: \"+15550100\"}, or remove the key", v.name)
	case r.Params != nil && r.Capability == "":
		return v.errorf("%s has params, but does not say whose; add a capability such as messages.send", v.name)
	case len(r.Roles) > 0 && r.Effect != core.Ask:
		return v.errorf("%s names roles that may approve, but does not ask; use effect: ask or remove roles", v.name)
	case r.Flow != "" && (r.Effect != core.Allow || r.App+r.Capability+string(r.Risk) != ""):
		return v.errorf("%s trusts a flow with all of its steps; use effect: allow, and no app, capability or risk", v.name)
	case r.Flow != "" && (r.Device == "" || strings.ContainsAny(r.Device, "*?")):
		return v.errorf("%s trusts a flow, but names no phone; add device with an ID, alias or group, without wildcards", v.name)
	}
	return nil
}

// A pattern that no name can fit would make a deny rule void without a word.
var (
	appPattern        = regexp.MustCompile(`^(\w*[.*?][\w.*?]*|android)$`)
	capabilityPattern = regexp.MustCompile(`^[\w-]*[.*?][\w.*?-]*$`)
	capabilityName    = regexp.MustCompile(`^[\w-]+\.[\w.-]+$`)
	flowHash          = regexp.MustCompile(`(?i)^(hmac-)?sha256:[0-9a-f]{64}$`)
	storeURL          = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*)(://.*)$`)
)

func shaped(target *string, shape *regexp.Regexp, remedy string) reader {
	return into(target, func(v value) (string, error) {
		s, err := v.word()
		if err == nil && !shape.MatchString(s) {
			err = v.errorf("%s cannot be %q; %s", v.name, s, remedy)
		}
		return s, err
	})
}

func (a *ADB) readServer(s *Server, v value) error {
	err := fields{"name": word(&s.Name), "address": word(&s.Address)}.read(v)
	same := func(other Server) bool { return strings.EqualFold(other.Name, s.Name) || other.Address == s.Address }
	switch {
	case err != nil:
		return err
	case s.Name == "" || s.Address == "":
		return v.errorf("%s is incomplete; write it like {name: lab, address: \"lab-host:5037\"}", v.name)
	case slices.ContainsFunc(a.Servers, same):
		return v.errorf("%s repeats the name or the address of an earlier one; list each server once", v.name)
	}
	return nil
}

func (c *Config) readLimits(v value) error {
	c.Limits = map[string]core.RateLimit{}
	return v.entries(func(capability string, at, item value) error {
		if !capabilityName.MatchString(capability) {
			return at.errorf("a limit cannot be for %q; use one capability's full name, such as messages.send", capability)
		}
		limit := core.RateLimit{Limit: -1}
		if err := (fields{"limit": count(&limit.Limit), "per": period(&limit.Per)}).read(item); err != nil {
			return err
		}
		switch {
		case limit.Limit == 0 && limit.Per > 0:
			return item.errorf("a limit of 0 is none at all; remove per to lift the limit of %s, or deny it with a policy rule", capability)
		case limit.Limit < 0 || limit.Limit > 0 && limit.Per == 0:
			return item.errorf("the limit of %s is incomplete; write it like {limit: 20, per: 1h}", capability)
		}
		c.Limits[capability] = limit
		return nil
	})
}

func readBudget(b *Budget, v value) error {
	*b = Budget{Agent: "*", Window: time.Hour}
	if len(v.Content) == 0 {
		return v.errorf("%s has no keys; write it like {agent: \"*\", steps: 200, window: 1h}", v.name)
	}
	return fields{"agent": word(&b.Agent), "steps": count(&b.Steps), "time": duration(&b.Time), "window": period(&b.Window)}.read(v)
}

func (c *Config) readStore(v value) error {
	url, err := v.text()
	if err != nil || url == "" {
		return err
	}
	parts := storeURL.FindStringSubmatch(url)
	if parts == nil { // not quoted back: it may hold a password
		return v.errorf("store must be a URL such as postgres://user@host/tapgate; remove it to use the home folder")
	}
	c.Store = strings.ToLower(parts[1]) + parts[2]
	return nil
}

func wordLists(target *map[string][]string) reader {
	return func(v value) error {
		*target = map[string][]string{}
		return v.entries(func(key string, _, item value) error {
			var words []string
			err := oneOrMore(&words, word)(item)
			(*target)[key] = words
			return err
		})
	}
}
