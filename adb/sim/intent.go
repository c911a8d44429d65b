package sim

import (
	"cmp"
	"net/url"
	"strings"
)

// Intent asks for an activity.
type Intent struct {
	Action, Data, MIME string
	Package, Component string
	Categories         []string
	Extras             map[string]string // of every type, as text
}

// Extra returns an extra. "TEXT" also stands for android.intent.extra.TEXT.
func (in Intent) Extra(name string) string {
	return cmp.Or(in.Extras[name], in.Extras["android.intent.extra."+name])
}

// Query returns a parameter of the data's query. A plus stays a plus, except
// in web links.
func (in Intent) Query(name string) string {
	_, query, _ := strings.Cut(in.Data, "?")
	if !strings.HasPrefix(in.Data, "http") {
		query = strings.ReplaceAll(query, "+", "%2B")
	}
	values, _ := url.ParseQuery(query) // Android too skips what it cannot read
	return values.Get(name)
}

// After returns the data between prefix and the query, decoded: the number of
// "smsto:", the digits of "https://wa.me/".
func (in Intent) After(prefix string) string {
	rest, _, _ := strings.Cut(strings.TrimPrefix(in.Data, prefix), "?")
	decoded, _ := url.PathUnescape(rest)
	return cmp.Or(decoded, rest)
}
