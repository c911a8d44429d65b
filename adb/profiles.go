package adb

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
)

// Profile is a work profile or Secure Folder: apps that lie beside the current user's.
type Profile struct {
	Name string `json:"name"`
	// Closed says that the profile forbids debugging, so its packages are not known.
	Closed   bool     `json:"closed,omitempty"`
	Packages []string `json:"packages,omitempty"`
}

// Profiles lists the managed profiles. No other method reaches into one.
func (d *Device) Profiles(ctx context.Context) ([]Profile, error) {
	return get(ctx, d, reads("List the apps of work profiles"), d.profiles)
}

// A name can hold colons and braces.
var userInfo = regexp.MustCompile(`(?m)^\s*UserInfo\{(\d+):(.*):([0-9a-f]+)\}`)

const flagManagedProfile = 0x20

func (d *Device) profiles(ctx context.Context) ([]Profile, error) {
	users, err := d.ask(ctx, "pm", "list", "users")
	if err != nil {
		return nil, err
	}
	var profiles []Profile
	for _, user := range userInfo.FindAllStringSubmatch(users, -1) {
		if flags, _ := strconv.ParseUint(user[3], 16, 64); flags&flagManagedProfile == 0 {
			continue
		}
		list, err := d.ask(ctx, "pm", "list", "packages", "--user", user[1])
		closed := errors.Is(err, ErrDenied)
		if err != nil && !closed {
			return nil, err
		}
		profiles = append(profiles, Profile{Name: user[2], Closed: closed, Packages: parsePackages(list)})
	}
	return profiles, nil
}

// profileWith names a profile that holds pkg. It is empty if none is known to.
func (d *Device) profileWith(ctx context.Context, pkg string) string {
	profiles, _ := d.profiles(ctx) // the answer only adds to "not installed"
	for _, p := range profiles {
		if slices.Contains(p.Packages, pkg) {
			return p.Name
		}
	}
	return ""
}
