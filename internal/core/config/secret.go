package config

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tapgate/tapgate/core"
)

const maxSecretSize = 16 << 10

var secretName = regexp.MustCompile(`^[\w-]{1,64}$`)

// Secret returns the value of TAPGATE_SECRET_NAME, else of the private file
// secrets/NAME in the home folder. Its errors never hold the value.
func Secret(home, name string) (string, error) {
	if !secretName.MatchString(name) {
		return "", core.Errorf(core.Invalid, "%.80q cannot name a secret; use up to 64 letters, digits, _ and -", name)
	}
	variable := "TAPGATE_SECRET_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
	if secret := os.Getenv(variable); secret != "" {
		return secret, nil
	}
	dir := filepath.Join(home, "secrets")
	files, err := os.ReadDir(dir)
	if err != nil && !os.IsNotExist(err) {
		return "", core.Errorf(core.Unavailable, "cannot read the secrets: %v", err)
	}
	found := ""
	for _, file := range files {
		if file.Name() == name || found == "" && strings.EqualFold(file.Name(), name) {
			found = file.Name()
		}
	}
	if found == "" {
		return "", core.Errorf(core.NotFound, "there is no secret %q; the operator can put it in the file secrets/%s of tapgate's home folder, or in %s", name, name, variable)
	}
	return secretFile(filepath.Join(dir, found))
}

func secretFile(path string) (string, error) {
	name := "secrets/" + filepath.Base(path)
	if info, err := os.Stat(path); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return "", core.Errorf(core.Forbidden, "other users can get at %s; the operator must make it private with chmod 600", name)
	}
	data, err := readUpTo(path, maxSecretSize+1)
	if len(data) > maxSecretSize {
		return "", core.Errorf(core.Invalid, "%s is larger than 16 KiB; it must hold the secret alone", name)
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return "", core.Errorf(core.Unavailable, "cannot read %s: %v", name, err)
	}
	secret := strings.Trim(string(data), "\r\n")
	if secret == "" || strings.ContainsAny(secret, "\r\n") {
		return "", core.Errorf(core.Invalid, "%s must hold one line, the secret alone", name)
	}
	return secret, nil
}
