package adb

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	permissionName  = regexp.MustCompile(`^\w+(\.\w+)+$`)
	permissionState = regexp.MustCompile(`^\s*([\w.]+): granted=(true|false)`)
)

// Permissions returns whether each of an app's runtime permissions is granted to the current user.
func (d *Device) Permissions(ctx context.Context, pkg string) (map[string]bool, error) {
	if err := CheckPackage(pkg); err != nil {
		return nil, err
	}
	return get(ctx, d, reads("Read the permissions of %s", pkg).on(pkg), func(ctx context.Context) (map[string]bool, error) {
		user, err := d.user(ctx)
		if err != nil {
			return nil, err
		}
		dump, err := d.ask(ctx, "dumpsys", "package", pkg)
		return parsePermissions(dump, user), err
	})
}

// parsePermissions skips the install permissions, which have the same form and cannot be changed.
func parsePermissions(dump, user string) map[string]bool {
	granted := map[string]bool{}
	var ours, runtime bool
	for line := range lines(dump) {
		switch m := permissionState.FindStringSubmatch(line); {
		case m != nil && ours && runtime:
			granted[m[1]] = m[2] == "true"
		case strings.HasPrefix(line, "User "):
			ours, runtime = strings.HasPrefix(line, "User "+user+":"), false
		case m == nil:
			runtime = line == "runtime permissions:"
		}
	}
	return granted
}

// SetPermissions grants and revokes runtime permissions, as one Commit.
func (d *Device) SetPermissions(ctx context.Context, pkg string, granted map[string]bool) error {
	if err := CheckPackage(pkg); err != nil {
		return err
	}
	verbs, names := map[bool]string{true: "grant", false: "revoke"}, slices.Sorted(maps.Keys(granted))
	var changes []string
	for _, name := range names {
		if !permissionName.MatchString(name) {
			return invalid("%q is not a permission such as android.permission.CAMERA", name)
		}
		changes = append(changes, verbs[granted[name]]+" "+name)
	}
	return d.do(ctx, commits("Change the permissions of %s: %s", pkg, strings.Join(changes, ", ")).on(pkg), func(ctx context.Context) error {
		user, err := d.user(ctx)
		if err != nil {
			return err
		}
		var steps [][]string
		for _, name := range names {
			steps = append(steps, []string{"pm", verbs[granted[name]], "--user", user, pkg, name})
		}
		return d.changeInSteps(ctx, steps...)
	})
}
