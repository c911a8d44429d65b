// Package phone places and ends calls, reads the call log and keeps the contacts.
package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/contacts"
	"github.com/tapgate/tapgate/plugins/internal/kit/system"
)

const instructions = `"to" and "contact" are a phone number or a contact's name; one that fits several is refused with the matches. Only contacts with a number can be found.
call succeeds once the phone is dialling, which is not an answer, and you cannot speak on it. After "unknown", ask the person before calling again.
call refuses short numbers, which include the emergency ones: use dial, and tell the person to press Call. Carrier codes (* and #) are refused by both.
hang_up ends a mobile call, not one inside an app. Some phones deny the call log.`

var calling = core.RateLimit{Limit: 10, Per: time.Hour}

// New returns the plugin.
func New() core.Plugin {
	return &appkit.App{
		Name: "phone", Title: "Phone", Description: "Place and end calls, read the call log and keep the contacts.",
		Packages: []string{"com.google.android.dialer", "com.android.dialer", "com.samsung.android.dialer"}, Instructions: instructions, Catalog: &known, Screens: screens(),
		Probe: func(s *appkit.Session) error { _, err := s.Device().CallState(s.Context()); return err },
		Actions: []appkit.Action{
			appkit.Read("call_log", "List the newest calls.", callLog).Private().Keywords("missed recent history"),
			appkit.Read("find_contact", "Find contacts by name or number.", findContact).Private().Keywords("address book search look up number"),
			appkit.Act("dial", "Put a number in the dialer, without calling.", dial).Keywords("prefill keypad"),
			appkit.Commit("call", "Call a number or a contact.", calling, call).Headless().Keywords("ring").Example("Call a friend", `{"to":"Sam Lee"}`),
			appkit.Commit("hang_up", "End the call, or reject one that is ringing.", appkit.Unlimited, hangUp).Headless().Keywords("decline"),
			appkit.Commit("add_contact", "Add a contact.", appkit.Unlimited, addContact).Headless().Keywords("save number"),
			appkit.Commit("edit_contact", "Change a contact's name or number.", appkit.Unlimited, editContact).Headless().Keywords("rename"),
			appkit.Commit("delete_contact", "Delete a contact.", appkit.Unlimited, deleteContact).Headless().Keywords("remove"),
		},
	}
}

type logParams struct {
	appkit.Page
	Missed bool `json:"missed,omitempty" jsonschema:"only missed calls"`
}

type loggedCall struct {
	Kind    string    `json:"kind"`
	Number  string    `json:"number"`
	Name    string    `json:"name,omitempty"`
	Time    time.Time `json:"time"`
	Seconds int       `json:"seconds"`
}

var callKinds = map[string]string{"1": "incoming", "2": "outgoing", "3": "missed", "4": "voicemail", "5": "rejected", "6": "blocked"}

func callLog(s *appkit.Session, p logParams) (appkit.Plan, error) {
	q := adb.Query{URI: callLogURI, Columns: []string{"type", "date", "duration", "number", "name"}, Sort: "date DESC", Limit: p.Limit}
	if p.Missed {
		q.Where = "type=3"
	}
	return appkit.Plan{Summary: "Read the call log", Run: func() (core.Result, error) {
		rows, err := s.Device().Query(s.Context(), q)
		if errors.Is(err, adb.ErrDenied) {
			return core.Result{}, core.Errorf(core.Unavailable, "this phone does not let adb read its call log; open the Phone app and look at the screen")
		}
		s.Fail(err)
		zone := system.Zone(s)
		return appkit.Listing("Calls", kit.Map(rows, func(row adb.Row) loggedCall {
			millis, _ := strconv.ParseInt(row["date"], 10, 64) // both are integer columns
			seconds, _ := strconv.Atoi(row["duration"])
			return loggedCall{cmp.Or(callKinds[row["type"]], "other"), row["number"], row["name"], time.Unix(millis/1000, 0).In(zone), seconds}
		}))
	}}, nil
}

type callParams struct {
	To string `json:"to" jsonschema:"a phone number or a contact's name" range:"1 200"`
}

// callee refuses carrier codes, some of which run as soon as they are in the dialer.
func callee(s *appkit.Session, to string) (appkit.Recipient, error) {
	if strings.ContainsAny(to, "*#") && strings.Trim(strings.TrimPrefix(to, "tel:"), "*#+0123456789 -") == "" {
		return appkit.Recipient{}, core.Errorf(core.Invalid, "%s is a carrier code, which can divert calls or reset the phone; ask the person to dial it", appkit.Quote(to))
	}
	return s.Recipient(to)
}

func dial(s *appkit.Session, p callParams) (appkit.Plan, error) {
	who, err := callee(s, p.To)
	return appkit.Plan{Summary: fmt.Sprintf("Put %s in the dialer, without calling", who.Label), Run: func() (core.Result, error) {
		s.Open(dialLink.With(who.Number))
		s.Await(appkit.Reads(digits, who.Number, who.Is))
		return appkit.Say("The dialer shows %s. Nothing was called.", who.Label)
	}}, err
}

func call(s *appkit.Session, p callParams) (appkit.Plan, error) {
	// Emergency numbers differ by country, but all are shorter than this.
	const shortestOrdinary = 7
	who, err := callee(s, p.To)
	if err != nil {
		return appkit.Plan{}, err
	}
	if len(contacts.Number(who.Number).Digits()) < shortestOrdinary {
		return appkit.Plan{}, core.Errorf(core.Forbidden, "%s may be an emergency or premium number, which only a person calls; use phone.dial, and tell them to press Call", who.Label)
	}
	state, err := s.Device().CallState(s.Context())
	if err == nil && state != adb.CallIdle {
		err = core.Errorf(core.Conflict, "the phone has a call already (%s); wait for it to end", state)
	}
	return appkit.Plan{Summary: "Call " + who.Label, To: who.Name(), Resolved: who.Resolved("to"), Run: func() (core.Result, error) {
		s.Commit(func(ctx context.Context) error { return s.Device().Call(ctx, who.Number) })
		confirmLine(s, "no call has begun, and the phone may be asking which SIM to use", func(now adb.CallState) bool { return now == adb.CallActive })
		return appkit.Say("Calling %s.", who.Label)
	}}, err
}

func hangUp(s *appkit.Session, _ appkit.None) (appkit.Plan, error) {
	state, err := s.Device().CallState(s.Context())
	summary := "Hang up the call in progress"
	switch state {
	case adb.CallIdle:
		err = core.Errorf(core.NotFound, "there is no call to hang up")
	case adb.CallRinging:
		summary = "Reject the call that is ringing"
	}
	return appkit.Plan{Summary: summary, Run: func() (core.Result, error) {
		s.Commit(s.Device().HangUp)
		confirmLine(s, "the line is still "+string(state), func(now adb.CallState) bool { return now != state })
		return appkit.Say("The call has ended.")
	}}, err
}

func confirmLine(s *appkit.Session, otherwise string, ok func(adb.CallState) bool) {
	s.Confirm(func() error {
		if now, err := s.Device().CallState(s.Context()); err != nil || ok(now) {
			return err
		}
		return errors.New(otherwise)
	})
}
