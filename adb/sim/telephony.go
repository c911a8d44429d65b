package sim

// lineState has the values of mCallState.
type lineState int

const (
	lineIdle lineState = iota
	lineRinging
	lineOffHook
)

// Ring starts an incoming call. Ending any call is the effect "hung_up".
func (p *Phone) Ring() { p.with(func() { p.line = lineRinging }) }

// Call places a call, as a dialer does. It is the effect "called", with number.
func (c *Context) Call(number string) {
	c.phone.line = lineOffHook
	c.Effect("called", "number", number)
}

func (p *Phone) hangUp() {
	p.line = lineIdle
	p.effect("android", "hung_up")
}

// dumpTelephony has a block for each SIM slot. The first slot is empty.
func dumpTelephony(p *Phone, c *call) {
	c.Say("last known state:\n  Phone Id=0\n    mCallState=%d\n  Phone Id=1\n    mCallState=%d", lineIdle, p.line)
}
