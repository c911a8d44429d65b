package adb

import (
	"context"
	"slices"
	"strings"
)

// checkHelper holds the helper's files against those that tapgate installed, and
// remembers why it must not run, if so. Its signature proves nothing, since the
// makers' key is public. A package that is missing cannot run, and raises no doubt.
func (d *Device) checkHelper(ctx context.Context) (doubt string, err error) {
	user, err := d.user(ctx)
	if err != nil {
		return "", err
	}
	said, out, err := d.askEach(ctx, command("cat", helperConsent),
		command("pm", "path", "--user", user, HelperApp), command("pm", "path", "--user", user, HelperKeyboardApp))
	if err != nil {
		return "", err
	}
	installed, paths := strings.Fields(said[0]), pmList(said[1]+said[2])
	if len(paths) < 2 && out.Stderr != "" { // of a missing package, pm says nothing
		return "", unexpectedOutput("pm path", out.Stderr)
	}
	if len(paths) > 0 {
		if out, err = d.run(ctx, job{line: command(append([]string{"sha256sum"}, paths...)...)}); err != nil {
			return "", err
		}
	}
	sums := map[string]string{}
	for line := range lines(out.Stdout) {
		sum, path, _ := strings.Cut(line, "  ")
		sums[path] = sum
	}
	for _, path := range paths {
		switch {
		case sums[path] == "":
			doubt = "its files cannot be checked: " + excerpt(out.Stderr)
		case !slices.Contains(installed, sums[path]):
			doubt = `its files are not the ones that tapgate installed; run "tapgate helper remove", and install it again`
		}
	}
	d.phone.helper.doubt.Store(&doubt)
	return doubt, nil
}
