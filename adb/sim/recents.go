package sim

import (
	"slices"

	"github.com/tapgate/tapgate/adb/sim/ui"
)

// recentTasks returns the top activity of each task, the most recent first.
func (p *Phone) recentTasks() (tops []*activity) {
	for _, a := range slices.Backward(p.stack) {
		if !a.floating && !slices.ContainsFunc(tops, func(top *activity) bool { return top.task == a.task }) {
			tops = append(tops, a)
		}
	}
	return tops
}

// showRecents opens the overview. As in Launcher3 it is a state of the
// launcher's own activity, and a card is named by its app's label alone.
func (p *Phone) showRecents() {
	p.goHome()
	a := p.newActivity(p.app(launcherPackage), mainScreen, Intent{})
	a.floating, a.build = true, func(c *Context) *ui.View {
		tasks := slices.DeleteFunc(p.recentTasks(), func(top *activity) bool { return top.task == launcherPackage })
		return ui.Column(ui.Each(tasks, func(top *activity) *ui.View {
			resume := func() {
				c.Back()
				p.launch(top.app)
			}
			return ui.Column().Desc(top.app.Label).OnTap(resume).Fill(colourOf(top.task)).Height(96).Round(16)
		})...).ID("overview_panel").Pad(16, 16).Gap(8)
	}
	p.stack = append(p.stack, a)
}

func dumpRecents(p *Phone, c *call) {
	c.Say("ACTIVITY MANAGER RECENT TASKS (dumpsys activity recents)")
	if p.since(android9) {
		c.Say("mRecentsUid=%d\nmRecentsComponent=ComponentInfo{%s/com.android.quickstep.RecentsActivity}", p.app(launcherPackage).uid, launcherPackage)
	}
	c.Say("  Recent tasks:")
	for i, top := range p.recentTasks() {
		c.Say("  * Recent #%d: %s{%s #%d A=%s}", i, pick(p.since(android11), "Task", "TaskRecord"), identity(top.task), top.id, top.task)
		c.Say("    %s=%s", pick(p.since(android10), "mActivityComponent", "realActivity"), top.app.component(mainScreen))
	}
}
