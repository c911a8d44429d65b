package android

import (
	"context"
	"regexp"
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/schema"
)

const lockedOut = "The new secret is not shown here. Approve only if you know it, or you will be locked out."

var validPIN = regexp.MustCompile(`^\d{4,16}$`)

func lockTools() []core.Capability {
	tools := []core.Capability{{
		Name:        "lock_clear",
		Description: "Remove the screen lock. A wrong credential counts as a failed unlock: never guess.",
		Parameters:  schema.Of[clearLockParams](),
		Secret:      []string{"credential"},
		Similes:     words("remove pin, remove pattern"),
		Prepare:     core.WithParams(prepareClearLock),
		Run: core.WithParams(func(ctx context.Context, call *core.Call, p clearLockParams) (core.Result, error) {
			return done(call, call.Phone.Device().ClearLock(ctx, credential(p.Credential)))
		}),
	}, {
		Name:        "lock_set_pin",
		Description: "Lock a phone that has no lock with a PIN.",
		Parameters:  schema.Of[pinParams](),
		Secret:      []string{"pin"},
		Similes:     words("set passcode"),
		Prepare: core.WithParams(func(ctx context.Context, call *core.Call, p pinParams) (core.Intent, error) {
			if !validPIN.MatchString(p.PIN) {
				return core.Intent{}, invalid("a PIN is 4 to 16 digits")
			}
			return intendLock(ctx, call, "PIN")
		}),
		Run: core.WithParams(func(ctx context.Context, call *core.Call, p pinParams) (core.Result, error) {
			return done(call, call.Phone.Device().SetPIN(ctx, p.PIN, ""))
		}),
	}, {
		Name:        "lock_set_pattern",
		Description: "Lock a phone that has no lock with a pattern: 4 or more dots from 0 to 8, such as 0,1,2,5.",
		Parameters:  schema.Of[patternParams](),
		Secret:      []string{"pattern"},
		Similes:     words("set unlock pattern"),
		Prepare: core.WithParams(func(ctx context.Context, call *core.Call, p patternParams) (core.Intent, error) {
			if _, err := adb.Pattern(p.Pattern); err != nil {
				return core.Intent{}, asInvalid(err)
			}
			return intendLock(ctx, call, "pattern")
		}),
		Run: core.WithParams(func(ctx context.Context, call *core.Call, p patternParams) (core.Result, error) {
			return done(call, call.Phone.Device().SetPattern(ctx, credential(p.Pattern), ""))
		}),
	}}
	for i := range tools {
		t := &tools[i]
		t.Risk, t.Headless = core.Commit, true
		t.Tool, t.Keywords = tool(groupLocks, core.Commit), words("screen lock, keyguard, security")
	}
	return append(tools, core.Capability{
		Name:        "lock_status",
		Description: "Whether the phone is locked, and has a PIN, pattern or password.",
		Parameters:  schema.Of[noParams](),
		Headless:    true,
		Tool:        tool(groupLocks, core.Read),
		Similes:     words("is it locked"),
		Keywords:    words("screen lock, keyguard"),
		Prepare:     summarised("Check the screen lock"),
		Run:         lockStatus,
	})
}

type clearLockParams struct {
	Credential string `json:"credential"`
}

type pinParams struct {
	PIN string `json:"pin"`
}

type patternParams struct {
	Pattern string `json:"pattern"`
}

// credential takes a pattern as it was set, with commas, and anything else as it is.
func credential(given string) string {
	if pattern, err := adb.Pattern(given); err == nil {
		return pattern
	}
	return given
}

func prepareClearLock(_ context.Context, _ *core.Call, p clearLockParams) (core.Intent, error) {
	if p.Credential == "" {
		return core.Intent{}, invalid("the credential is empty; ask the person for the PIN, pattern or password")
	}
	return core.Intent{Summary: "Remove the screen lock", Why: "anyone could then open the phone"}, nil
}

func intendLock(ctx context.Context, call *core.Call, kind string) (core.Intent, error) {
	lock, err := call.Phone.Device().Lock(ctx)
	switch {
	case slices.Contains(lock.Unknown, "secure"):
		err = core.Errorf(core.Conflict, "the phone does not say whether it has a screen lock; ask the person to set one in Settings")
	case lock.Secure:
		err = core.Errorf(core.Conflict, "the phone has a screen lock already; android_lock_clear removes it")
	}
	return core.Intent{Summary: "Lock the phone with a new " + kind, Why: "it changes the screen lock", Warnings: []string{lockedOut}}, err
}

func lockStatus(ctx context.Context, call *core.Call) (core.Result, error) {
	lock, err := call.Phone.Device().Lock(ctx)
	if err != nil {
		return core.Result{}, err
	}
	locked, secure := either(lock.Locked, "is locked", "is unlocked"), either(lock.Secure, "has a", "has no")
	locked = either(slices.Contains(lock.Unknown, "locked"), "does not say whether it is locked", locked)
	secure = either(slices.Contains(lock.Unknown, "secure"), "does not say whether it has a", secure)
	return report(lock, "The phone "+locked+", and "+secure+" PIN, pattern or password."), nil
}
