package adb

import (
	"context"
	"fmt"
	"regexp"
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
	return get(ctx, d, reads("Read whether there is a call"), func(ctx context.Context) (CallState, error) {
		out, err := d.ask(ctx, "dumpsys", "telephony.registry")
		if err != nil {
			return "", err
		}
		slots, state := callStateLine.FindAllStringSubmatch(out, -1), CallIdle
		if len(slots) == 0 {
			return "", fmt.Errorf("calls are %w: it reports no line", ErrUnsupported)
		}
		for _, slot := range slots {
			switch slot[1] {
			case "1":
				return CallRinging, nil
			case "2":
				state = CallActive
			}
		}
		return state, nil
	})
}

// Call dials a number at once. It takes only digits and a leading plus, so no carrier code.
func (d *Device) Call(ctx context.Context, number string) error {
	if !plainNumber.MatchString(number) {
		return fmt.Errorf("%w: %q is not a number such as +15550100", ErrInvalid, number)
	}
	return d.startActivity(ctx, Intent{Action: "android.intent.action.CALL", Data: "tel:" + strings.ReplaceAll(number, "+", "%2B")})
}

// HangUp ends or rejects a call. With none, Android turns the screen off.
func (d *Device) HangUp(ctx context.Context) error {
	return d.do(ctx, commits("Hang up"), func(ctx context.Context) error {
		return d.change(ctx, "input", "keyevent", "KEYCODE_ENDCALL")
	})
}
