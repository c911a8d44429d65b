// Package channel is what the plugins that reach an absent operator share.
//
// A channel's URL may itself be a credential, so no error from here holds it.
package channel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
)

const maxAnswer = 4 << 20 // bytes

// CheckURL refuses a URL that would carry requests over a network in the clear.
func CheckURL(raw string) error {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("url must begin with https:// and name a host")
	}
	address, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
	if u.Scheme == "http" && u.Hostname() != "localhost" && !address.IsLoopback() {
		return errors.New("url must begin with https://, unless it is on this machine")
	}
	return nil
}

// Secret reads the secret that a setting names.
func Secret(setup core.Setup, setting, name string) (string, error) {
	secret, err := setup.Secret(name)
	switch {
	case err == nil:
		return secret, nil
	case errors.Is(err, core.Forbidden): // there is such a file, so its name is no secret
		return "", err
	}
	// The cause would quote the name, which may be the secret pasted in its place.
	return "", fmt.Errorf("cannot read the secret that %s names; it must be the name of a one-line file in the home folder's secrets/, not the secret itself", setting)
}

// A redirect would send the message, and the URL as its referrer, to a host that nobody chose.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Post sends a body, and returns the answer whatever its status.
func Post(ctx context.Context, target string, header http.Header, body []byte, limit time.Duration) (status int, answer []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %v", limit))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, bytes.NewReader(body))
	if err != nil {
		return 0, nil, withoutURL(err)
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return 0, nil, withoutURL(err)
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return response.StatusCode, answer, err
}

func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

// Awaits reports whether a request waits for someone who may be away. An
// operator's own commit does not: they are about to confirm it.
func Awaits(req core.Request) bool { return req.State == core.Pending && req.Channel != core.Console }

// Trouble is the last outcome of some recurring work, for a plugin's status.
type Trouble struct{ text atomic.Value }

// Set records an outcome, and reports whether it is a failure not seen just before.
func (t *Trouble) Set(err error) (fresh bool) {
	if err == nil {
		t.text.Store("")
		return false
	}
	return t.text.Swap(err.Error()) != err.Error()
}

// String is empty while the work succeeds.
func (t *Trouble) String() string {
	text, _ := t.text.Load().(string)
	return text
}
