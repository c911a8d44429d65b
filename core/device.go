package core

// Device is a phone as the runtime last saw it.
type Device struct {
	// ID names it in requests and rules. It is the serial, unless that is ambiguous.
	ID     string `json:"id"`
	Serial string `json:"serial"`
	Alias  string `json:"alias,omitempty"`
	Model  string `json:"model"`
	// State is adb's word for it; only "device" is usable, and Remedy says what to do otherwise.
	State  string `json:"state"`
	Remedy string `json:"remedy,omitempty"`

	Server  string   `json:"server,omitempty"` // the name of its adb server, if there are several
	Groups  []string `json:"groups,omitempty"`
	Runtime string   `json:"runtime,omitempty"`

	Android string `json:"android,omitempty"`
	SDK     int    `json:"sdk,omitempty"`
	Battery *int   `json:"battery,omitempty"` // per cent
	Locked  bool   `json:"locked"`
	App     string `json:"app,omitempty"` // in front
	// LacksHelper says that installing the helper would make it quicker to read.
	LacksHelper bool `json:"lacks_helper,omitempty"`

	LeasedTo string `json:"leased_to,omitempty"` // the agent that holds its lease
	DrivenBy string `json:"driven_by,omitempty"` // the operator who has the wheel
}

// Ready reports whether the phone can take commands.
func (d Device) Ready() bool { return d.State == "device" }

// Name is the shortest thing that a person would call it.
func (d Device) Name() string {
	switch {
	case d.Alias != "":
		return d.Alias
	case d.Model != "":
		return d.Model
	}
	return d.ID
}
