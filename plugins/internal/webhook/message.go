package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

// message is a body in the form of the Standard Webhooks specification.
type message struct {
	Type      core.EventKind `json:"type"`
	Timestamp time.Time      `json:"timestamp"`
	Data      request        `json:"data"`
}

// request lists what may leave the machine, so that a new field of [core.Request] does not.
type request struct {
	ID         string          `json:"id"`
	Revision   int             `json:"revision"`
	State      core.State      `json:"state"`
	Risk       core.Risk       `json:"risk"`
	Capability string          `json:"capability"`
	Params     json.RawMessage `json:"params"`
	Device     string          `json:"device"`
	Agent      string          `json:"agent"`
	Reason     string          `json:"reason"`
	Summary    string          `json:"summary"`
	ExpiresAt  time.Time       `json:"expires_at"`
	Why        string          `json:"why,omitempty"`
	Details    []string        `json:"details,omitempty"`
	Warnings   []string        `json:"warnings,omitempty"`
	App        string          `json:"app,omitempty"`
	Options    []string        `json:"options,omitempty"`
	Parent     string          `json:"parent,omitempty"`
	Decision   *core.Decision  `json:"decision,omitempty"`
	Ran        bool            `json:"ran"`

	// These may show or quote the screen.
	Error   string          `json:"error,omitempty"`
	Target  *core.Target    `json:"target,omitempty"`
	Changes []screen.Change `json:"changes,omitempty"`
	JPEG    []byte          `json:"jpeg,omitempty"`
}

func messageOf(e core.Event) message {
	r := e.Request
	return message{Type: e.Kind, Timestamp: r.UpdatedAt, Data: request{
		ID: r.ID, Revision: r.Revision, State: r.State, Risk: r.Risk, Capability: r.Capability, Params: r.Params,
		Device: r.Device, Agent: r.Agent, Reason: r.Reason, Summary: r.Summary, ExpiresAt: r.ExpiresAt,
		Why: r.Why, Details: r.Details, Warnings: r.Warnings, App: r.App, Options: r.Options, Parent: r.Parent,
		Decision: r.Decision, Ran: r.Ran, Error: r.Error, Target: r.Target, Changes: r.Changes,
	}}
}

func (m *message) dropScreen() {
	m.Data.Error, m.Data.Target, m.Data.Changes, m.Data.JPEG = "", nil, nil, nil
}

const minKey = 24 // bytes, as the specification asks

func parseKey(secret string) ([]byte, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	if err != nil || len(key) < minKey {
		return nil, errors.New("the signing secret must be at least 24 bytes in base64; make one with: openssl rand -base64 32")
	}
	return key, nil
}

// signed returns the headers of one attempt. The time is signed too, so that a receiver can refuse a replay.
func signed(key []byte, id string, at time.Time, body []byte) http.Header {
	stamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%s.%s", id, stamp, body)
	return http.Header{
		"Content-Type":      {"application/json"},
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {stamp},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
}
