package secrets

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

var plainHash = regexp.MustCompile(`(?i)^sha256:[0-9a-f]{64}$`)

// Keyed turns a plain hash into one that only this home folder can work out, so
// that whoever reads it cannot try passwords against it. Other text is left as it is.
func (v *Vault) Keyed(hash string) string {
	if !plainHash.MatchString(hash) {
		return hash
	}
	mac := hmac.New(sha256.New, v.hashKey[:])
	mac.Write([]byte(strings.ToLower(hash)))
	return fmt.Sprintf("hmac-sha256:%x", mac.Sum(nil))
}
