package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Lock is the state of the lock screen.
type Lock struct {
	Locked bool `json:"locked"`
	// Secure says that a PIN, pattern or password is set.
	Secure bool `json:"secure"`
	// Unknown names those of "locked" and "secure" that the phone did not say. Each is then true.
	Unknown []string `json:"unknown,omitempty"`
}

// Lock reads the lock screen. It does not ask locksettings, which on older
// releases counts the question as a failed attempt to unlock.
func (d *Device) Lock(ctx context.Context) (Lock, error) {
	return get(ctx, d, reads("Read the screen lock"), d.lock)
}

func (d *Device) lock(ctx context.Context) (Lock, error) {
	policy, err := d.ask(ctx, "dumpsys", "window", "policy")
	if err != nil {
		return Lock{}, err
	}
	var lock Lock
	var known bool
	if lock.Locked, known = parseLocked(policy); !known {
		lock.Unknown = append(lock.Unknown, "locked")
	}
	if secure := find(keyguardSecure, keyguard(policy)); secure != "" {
		lock.Secure = secure == "true"
		return lock, nil
	}
	kind, err := d.credentialType(ctx)
	lock.Secure = !strings.EqualFold(kind, "none")
	if kind == "" {
		lock.Unknown = append(lock.Unknown, "secure")
	}
	return lock, err
}

var (
	keyguardSecure = regexp.MustCompile(` secure=(true|false)`)
	userCredential = regexp.MustCompile(`(?m)^\s*(?:User (\d+)|CredentialType: (\w+))\s*$`)
)

// credentialType is the current user's, or "". From Android 17 the keyguard does not say if there is one.
func (d *Device) credentialType(ctx context.Context) (string, error) {
	parts, _, err := d.askEach(ctx, "am get-current-user", "dumpsys lock_settings")
	if err != nil {
		return "", err
	}
	var user string
	for _, match := range userCredential.FindAllStringSubmatch(parts[1], -1) {
		user = cmp.Or(match[1], user)
		if match[2] != "" && user == strings.TrimSpace(parts[0]) {
			return match[2], nil
		}
	}
	return "", nil
}

// Pattern turns dots, numbered 0 to 8 in reading order and parted by commas,
// into the credential that the other lock methods take.
func Pattern(dots string) (string, error) {
	var credential string
	for dot := range strings.SplitSeq(dots, ",") {
		dot = strings.TrimSpace(dot)
		if len(dot) != 1 || dot[0] < '0' || dot[0] > '8' {
			return "", errPattern
		}
		credential += string(rune(dot[0] + 1)) // the phone numbers them from 1
	}
	if !validPattern(credential) {
		return "", errPattern
	}
	return credential, nil
}

var (
	errPattern    = invalid("a pattern is 4 to 9 different dots from 0 to 8, parted by commas")
	patternDigits = regexp.MustCompile(`^[1-9]{4,9}$`)
	pinDigits     = regexp.MustCompile(`^\d{4,16}$`)
)

func validPattern(credential string) bool {
	return patternDigits.MatchString(credential) &&
		!strings.ContainsFunc(credential, func(dot rune) bool { return strings.Count(credential, string(dot)) > 1 })
}

// SetPIN locks the phone with a PIN. old is the present credential, if one is set.
func (d *Device) SetPIN(ctx context.Context, pin, old string) error {
	if !pinDigits.MatchString(pin) {
		return invalid("a PIN is 4 to 16 digits")
	}
	return d.changeLock(ctx, "Set the screen lock to a new PIN", "set-pin", old, pin)
}

// SetPattern locks the phone with a credential from [Pattern]. old is the present one, if one is set.
func (d *Device) SetPattern(ctx context.Context, pattern, old string) error {
	if !validPattern(pattern) {
		return errPattern
	}
	return d.changeLock(ctx, "Set the screen lock to a new pattern", "set-pattern", old, pattern)
}

// ClearLock removes the screen lock. A wrong credential counts as a failed attempt to unlock.
func (d *Device) ClearLock(ctx context.Context, credential string) error {
	return d.changeLock(ctx, "Remove the screen lock", "clear", credential)
}

func (d *Device) changeLock(ctx context.Context, summary, verb, old string, args ...string) error {
	return d.do(ctx, commits("%s", summary), func(ctx context.Context) error {
		lock, err := d.lock(ctx)
		switch {
		case err != nil:
			return err
		case old == "" && slices.Contains(lock.Unknown, "secure"):
			return fmt.Errorf("%w: the phone does not say whether it has a screen lock; ask the person to set one in Settings", ErrUnsupported)
		case lock.Secure && old == "": // older releases would count the attempt
			return invalid("the phone has a screen lock already, and its credential is needed")
		case old != "":
			args = append([]string{"--old", old}, args...)
		}
		out, err := d.run(ctx, job{line: command(append([]string{"locksettings", verb}, args...)...), changes: true})
		if err != nil {
			return err
		}
		return judgeLock(out)
	})
}

var lockChanged = regexp.MustCompile(`(?m)^(Pin set to|Pattern set to|Lock credential cleared)`)

// judgeLock quotes nothing, since locksettings echoes the secrets.
func judgeLock(out Output) error {
	switch text := out.Stdout + out.Stderr; {
	case out.ExitCode == 0 && lockChanged.MatchString(text):
		return nil
	case strings.Contains(text, "didn't match"):
		return fmt.Errorf("%w: the credential is wrong, which counts as a failed attempt to unlock; do not guess", ErrDenied)
	case strings.Contains(text, "throttled"):
		return fmt.Errorf("%w: there have been too many wrong attempts; wait before the next", ErrDenied)
	case strings.Contains(text, "old credential was not provided"):
		return fmt.Errorf("%w: the phone has a screen lock already, and its credential is needed", ErrDenied)
	case out.ExitCode != 0 && !out.killed():
		return fmt.Errorf("%w: locksettings exited with code %d; a work policy may rule the lock", ErrDenied, out.ExitCode)
	default:
		return cutOff(errors.New("locksettings did not confirm the change"))
	}
}
