package adb

import "context"

// Diagnostic is the raw answer to one of the commands whose format tapgate relies on.
type Diagnostic struct {
	// Name is safe as a file name.
	Name    string `json:"name"`
	Command string `json:"command"`
	Output  Output `json:"output"`
	// Personal says that the output can name the person's apps, or identify the phone.
	Personal bool `json:"personal"`
}

// None of these prints messages, contacts, notifications or typed text.
var diagnostics = []Diagnostic{
	{Name: "wm-size", Command: "wm size"},
	{Name: "wm-density", Command: "wm density"},
	{Name: "current-user", Command: "am get-current-user"},
	{Name: "battery", Command: "dumpsys battery"},
	{Name: "power", Command: stateCommands[0]},
	{Name: "input-method", Command: stateCommands[1]},
	{Name: "display-ids", Command: "dumpsys SurfaceFlinger --display-id | grep 'HWC display'"},
	{Name: "input-devices", Command: "getevent -lp", Personal: true},
	{Name: "keyboards", Command: "ime list -a -s", Personal: true},
	{Name: "getprop", Command: "getprop", Personal: true},
	{Name: "window-policy", Command: stateCommands[2], Personal: true},
	{Name: "window-displays", Command: stateCommands[3], Personal: true},
	{Name: "window-windows", Command: stateCommands[4], Personal: true},
	{Name: "activities", Command: "dumpsys activity activities", Personal: true},
}

// Diagnose runs a fixed set of harmless commands, for a bug report. One that
// fails on the phone is a finding, and no error.
func (d *Device) Diagnose(ctx context.Context) ([]Diagnostic, error) {
	return get(ctx, d, reads("Run the diagnostic commands"), func(ctx context.Context) ([]Diagnostic, error) {
		var results []Diagnostic
		for _, check := range diagnostics {
			var err error
			if check.Output, err = d.run(ctx, job{line: check.Command, limit: MaxOutput}); err != nil {
				return results, err
			}
			results = append(results, check)
		}
		return results, nil
	})
}
