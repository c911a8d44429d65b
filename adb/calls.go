package adb

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// CallState is what the phone's mobile lines are doing. Calls inside apps do not count.
type CallState string

// The states of a line.
const (
	CallIdle    CallState = "idle"
	CallRinging CallState = "ringing"
	// CallActive is a call that is being dialled, is connected or is on hold.
	CallActive CallState = "active"
)

var (
	callStateLine = regexp.MustCompile(`(?m)^\s*mCallState=(\d)`)
	plainNumber   = regexp.MustCompile(`^\+?\d+$`)
)

// CallState reads the state of the busiest SIM. Ringing outranks active.
func (d *Device) CallState(ctx context.Context) (CallState, error) {
	return parsed(ctx, d, reads("Read whether there is a call"), "dumpsys telephony.registry", parseCallState)
}

func parseCallState(dump string) (CallState, error) {
	var states []string
	for _, slot := range callStateLine.FindAllStringSubmatch(dump, -1) {
		states = append(states, slot[1])
	}
	switch {
	case states == nil:
		return "", fmt.Errorf("calls are %w: it reports no line", ErrUnsupported)
	case slices.Contains(states, "1"):
		return CallRinging, nil
	case slices.Contains(states, "2"):
		return CallActive, nil
	}
	return CallIdle, nil
}

// Call dials a number at once. It takes only digits and a leading plus, so no carrier code.
func (d *Device) Call(ctx context.Context, number string) error {
	if !plainNumber.MatchString(number) {
		return invalid("%q is not a number such as +15550100", number)
	}
	return d.startActivity(ctx, Intent{Action: "android.intent.action.CALL", Data: "tel:" + strings.ReplaceAll(number, "+", "%2B")})
}

// HangUp ends or rejects a call. With none, Android turns the screen off.
func (d *Device) HangUp(ctx context.Context) error {
	return d.do(ctx, commits("Hang up"), func(ctx context.Context) error {
		return d.change(ctx, "input", "keyevent", "KEYCODE_ENDCALL")
	})
}
