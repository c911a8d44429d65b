package keys

// The actions. Their names are the keys of console.keys in the config.
const (
	Up       Action = "up"
	Down     Action = "down"
	PageUp   Action = "page_up"
	PageDown Action = "page_down"
	First    Action = "first"
	Last     Action = "last"
	Next     Action = "next_panel"
	Previous Action = "previous_panel"
	Open     Action = "open"
	Back     Action = "back"
	Filter   Action = "filter"
	Refresh  Action = "refresh"
	Picture  Action = "picture"
	Pause    Action = "pause"
	Theme    Action = "theme"
	Goal     Action = "goal"
	Palette  Action = "commands"
	Help     Action = "help"
	Quit     Action = "quit"

	ShowQueue     Action = "queue"
	ShowDevices   Action = "devices"
	ShowExplore   Action = "explore"
	ShowCalibrate Action = "calibrate"
	ShowPlugins   Action = "plugins"
	ShowJournal   Action = "journal"
	ShowAgents    Action = "agents"

	Approve      Action = "approve"
	Confirm      Action = "confirm"
	Deny         Action = "deny"
	Edit         Action = "edit"
	Revise       Action = "revise"
	PhoneNow     Action = "phone_now"
	Recap        Action = "since"
	Grant        Action = "grant"
	GrantAll     Action = "grant_all"
	GrantLength  Action = "grant_length"
	Always       Action = "always"
	Revoke       Action = "revoke"
	Harmless     Action = "harmless"
	ListHarmless Action = "list_harmless"
	Mark         Action = "mark"
	MarkAll      Action = "mark_all"
	Run          Action = "run"

	Preflight Action = "preflight"
	Logcat    Action = "logcat"
	Connect   Action = "connect"
	Pair      Action = "pair"
	Alias     Action = "alias"
	Group     Action = "group"

	TapHere      Action = "tap"
	LongPress    Action = "long_press"
	Drag         Action = "drag"
	TypeText     Action = "type"
	PressEnter   Action = "press_enter"
	PressBack    Action = "press_back"
	PressHome    Action = "press_home"
	SwipeDown    Action = "scroll_down"
	SwipeUp      Action = "scroll_up"
	Launch       Action = "launch"
	RunHere      Action = "explore_run"
	Wheel        Action = "wheel"
	CopySelector Action = "copy_selector"
	CopyLocator  Action = "copy_locator"
	TrySelector  Action = "try_selector"
	Changes      Action = "changes"
	Record       Action = "record"
	Assert       Action = "assert"
	Parameter    Action = "parameter"
	Review       Action = "review"
	ReadText     Action = "read_text"
	MakePlugin   Action = "make_plugin"
	DeleteStep   Action = "delete_step"
	Replay       Action = "replay"
	SaveScreen   Action = "save_screen"
	OpenScreen   Action = "open_screen"
	Follow       Action = "follow"
	Fold         Action = "fold"
	AllNodes     Action = "all_nodes"
	Left         Action = "explore_left"
	Right        Action = "explore_right"
	PointLeft    Action = "point_left"
	PointRight   Action = "point_right"
	PointUp      Action = "point_up"
	PointDown    Action = "point_down"
	PointAt      Action = "point_at"
	Zoom         Action = "zoom"
	ExplorePhone Action = "explore_phone"

	AcceptSure    Action = "accept_sure"
	Skip          Action = "skip_locator"
	Undo          Action = "undo_point"
	NamePoint     Action = "name_point"
	ForgetPoint   Action = "forget_point"
	MoveCrosshair Action = "crosshair"
	SnapLeft      Action = "crosshair_left"
	SnapRight     Action = "crosshair_right"
	NudgeLeft     Action = "nudge_left"
	NudgeRight    Action = "nudge_right"
	NudgeUp       Action = "nudge_up"
	NudgeDown     Action = "nudge_down"
	ZoomCrosshair Action = "crosshair_zoom"
	TypePlace     Action = "crosshair_at"
	Touch         Action = "touch"
	TestTap       Action = "test_tap"
	OpenApp       Action = "calibrate_app"
	PhoneBack     Action = "calibrate_back"
	ScrollDown    Action = "calibrate_scroll_down"
	ScrollUp      Action = "calibrate_scroll_up"
	WalkScreens   Action = "walk_screens"
	Geometry      Action = "geometry"
	OtherPhone    Action = "calibrate_phone"

	PauseAgent Action = "pause_agent"
	Disconnect Action = "disconnect"
	EndLease   Action = "end_lease"
	RemoveRule Action = "remove_rule"

	Toggle Action = "toggle_plugin"
	Reload Action = "reload_plugin"

	Narrow      Action = "journal_filters"
	Reads       Action = "journal_reads"
	Older       Action = "older"
	Newer       Action = "newer"
	Verify      Action = "verify"
	Retry       Action = "retry"
	UndoRequest Action = "undo"
	FlipScreen  Action = "before_after"
)

// table is every key of the console: action, scope, keys, label and help.
var table = []Binding{
	{Approve, Queue, []string{"a"}, "approve", "Approve the request, or the marked ones; answer a question"},
	{Confirm, Queue, []string{"y"}, "confirm", "Confirm a commit; say yes in a dialog on any screen"},
	{Deny, Queue, []string{"d"}, "deny", "Deny the request, or the marked ones, with a reason for the agent"},
	{Edit, Queue, []string{"e"}, "edit", "Edit the parameters before approving"},
	{Revise, Queue, []string{"R", "alt+R"}, "revise", "Send the request back, saying what the agent should change"},
	{PhoneNow, Queue, []string{"n", "alt+n"}, "phone now", "Show the phone as it is now, or the request's screen again"},
	{Grant, Queue, []string{"g"}, "grant", "Approve, and let this agent act in this app for a time"},
	{GrantAll, Queue, []string{"G"}, "grant all apps", "Approve, and let this agent act in every app for a time"},
	{GrantLength, Queue, []string{"t", "alt+t"}, "grant length", "Choose how long a grant lasts; at first, 15 minutes"},
	{Always, Queue, []string{"A", "alt+A"}, "always", "Show the narrowest rule that allows the request, then write it and approve"},
	{Revoke, Queue, []string{"x"}, "revoke", "Revoke a grant"},
	{Harmless, Queue, []string{"h", "alt+h"}, "call harmless", "Approve a control that is not recognised, and remember that it only navigates"},
	{ListHarmless, Queue, []string{"H", "alt+H"}, "list harmless", "List the controls that were called harmless, and revoke one"},
	{Mark, Queue, []string{"space"}, "mark", "Mark an act, to decide several at once"},
	{MarkAll, Queue, []string{"M"}, "mark all", "Mark every act in the list"},
	{Recap, Queue, []string{"s", "alt+s"}, "what happened", "Show what has happened since you last looked"},
	{Run, Queue, []string{"r"}, "run", "Find a capability and run it yourself"},

	{Preflight, Devices, []string{"f"}, "preflight", "Check that the phone is ready for agents"},
	{Logcat, Devices, []string{"l"}, "logcat", "Follow the phone's log, or stop"},
	{Connect, Devices, []string{"c"}, "connect", "Connect to a phone over Wi-Fi"},
	{Pair, Devices, []string{"P"}, "pair", "Pair with a phone over Wi-Fi"},
	{Alias, Devices, []string{"n"}, "alias", "Give the phone a name"},
	{Group, Devices, []string{"o"}, "group", "Show one group of phones"},

	{TapHere, Explore, []string{"t"}, "tap", "Tap the selected element; a commit asks first"},
	{LongPress, Explore, []string{"P"}, "long press", "Press and hold the selected element"},
	{Drag, Explore, []string{"m"}, "drag", "Start a drag at the selection; move, and press it again to finish"},
	{TypeText, Explore, []string{"i"}, "type", "Type into the selected field, or the one that has the focus"},
	{PressEnter, Explore, []string{"e"}, "phone enter", "Press Enter on the phone"},
	{PressBack, Explore, []string{"b"}, "back", "Press Back on the phone"},
	{PressHome, Explore, []string{"g"}, "home", "Press Home on the phone"},
	{SwipeDown, Explore, []string{"]"}, "scroll down", "Scroll the phone down"},
	{SwipeUp, Explore, []string{"["}, "scroll up", "Scroll the phone up"},
	{Launch, Explore, []string{"o"}, "open app", "Find an app by name and open it"},
	{RunHere, Explore, []string{"r"}, "run", "Find a capability and run it on this phone"},
	{Wheel, Explore, []string{"w"}, "take the wheel", "Hold agents off this phone and drive it with the mouse, or let go"},
	{CopySelector, Explore, []string{"c"}, "copy", "Copy the element's selector"},
	{CopyLocator, Explore, []string{"C"}, "copy as Go", "Copy the element as a Go locator"},
	{TrySelector, Explore, []string{"s"}, "selector", "Try a selector, and see what it matches as you type"},
	{Changes, Explore, []string{"x"}, "changes", "Show what changed since the screen before, or stop"},
	{Record, Explore, []string{"R"}, "record", "Record your steps as a flow, or stop and save it"},
	{Assert, Explore, []string{"A"}, "assert", "Record a check that the selected element is there"},
	{Parameter, Explore, []string{"V"}, "parameter", "Turn the text that was last typed into a parameter of the recording"},
	{Review, Explore, []string{"E"}, "steps", "Review the recorded steps"},
	{DeleteStep, Explore, []string{"D", "delete"}, "delete", "Delete the last recorded step; in the review, delete the selected one or bring it back"},
	{ReadText, Explore, []string{"Y", "alt+Y"}, "read", "Record the reading of the selected element's text, which the flow returns"},
	{MakePlugin, Explore, []string{"N", "alt+N"}, "make plugin", "Make the recording an action of a plugin, for agents to use"},
	{Replay, Explore, []string{"M"}, "macros", "Replay a macro on this phone"},
	{SaveScreen, Explore, []string{"S"}, "save screen", "Save the screen as XML and a picture"},
	{OpenScreen, Explore, []string{"O"}, "open screen", "Open a saved screen"},
	{Follow, Explore, []string{"f"}, "follow", "Read the screen again and again, or stop"},
	{Fold, Explore, []string{"space"}, "fold", "Fold or unfold the element"},
	{AllNodes, Explore, []string{"a"}, "all nodes", "Show or hide the nodes that only lay others out"},
	{Left, Explore, []string{"left", "h"}, "left", "Fold, or go to the parent; on the picture, go left"},
	{Right, Explore, []string{"right", "l"}, "right", "Unfold, or go to the first child; on the picture, go right"},
	{PointLeft, Explore, []string{"shift+left", "H"}, "point left", "Move the point left, without snapping"},
	{PointRight, Explore, []string{"shift+right", "L"}, "point right", "Move the point right, without snapping"},
	{PointUp, Explore, []string{"shift+up", "K"}, "point up", "Move the point up, without snapping"},
	{PointDown, Explore, []string{"shift+down", "J"}, "point down", "Move the point down, without snapping"},
	{PointAt, Explore, []string{"="}, "go to X,Y", "Put the point on a pixel"},
	{Zoom, Explore, []string{"z"}, "zoom", "Zoom in on the selection"},
	{ExplorePhone, Explore, []string{"d"}, "phone", "Explore another phone"},

	{WalkScreens, Calibrate, []string{"w"}, "check", "Walk the plugin's screens and try each locator, stopping before any commit"},
	{AcceptSure, Calibrate, []string{"A"}, "accept all sure", "Accept every confident match on this screen; enter accepts one"},
	{Skip, Calibrate, []string{"s"}, "skip", "Go to the next locator that is left to do"},
	{Undo, Calibrate, []string{"u"}, "undo", "Take back the last change"},
	{NamePoint, Calibrate, []string{"n"}, "new point", "Name a point of your own, for android_tap"},
	{ForgetPoint, Calibrate, []string{"x"}, "forget", "Forget the selected point"},
	{MoveCrosshair, Calibrate, []string{"m"}, "move", "Move the crosshair with the arrow keys"},
	{SnapLeft, Calibrate, []string{"left", "h"}, "left", "Move the crosshair to the control on the left"},
	{SnapRight, Calibrate, []string{"right", "l"}, "right", "Move the crosshair to the control on the right"},
	{NudgeLeft, Calibrate, []string{"shift+left", "H"}, "nudge left", "Move the crosshair left, without snapping"},
	{NudgeRight, Calibrate, []string{"shift+right", "L"}, "nudge right", "Move the crosshair right, without snapping"},
	{NudgeUp, Calibrate, []string{"shift+up", "K"}, "nudge up", "Move the crosshair up, without snapping"},
	{NudgeDown, Calibrate, []string{"shift+down", "J"}, "nudge down", "Move the crosshair down, without snapping"},
	{ZoomCrosshair, Calibrate, []string{"z"}, "zoom", "Zoom in on the crosshair, which makes nudges finer"},
	{TypePlace, Calibrate, []string{"="}, "go to X,Y", "Put the crosshair on a pixel"},
	{Touch, Calibrate, []string{"f"}, "finger", "Put the crosshair where you next touch the phone itself"},
	{TestTap, Calibrate, []string{"t"}, "test tap", "Tap at the crosshair; a committing control asks first"},
	{OpenApp, Calibrate, []string{"o"}, "open app", "Take the phone to the locator's screen, or else open its app"},
	{PhoneBack, Calibrate, []string{"b"}, "phone back", "Press Back on the phone"},
	{ScrollDown, Calibrate, []string{"]"}, "scroll down", "Scroll the phone down"},
	{ScrollUp, Calibrate, []string{"["}, "scroll up", "Scroll the phone up"},
	{Geometry, Calibrate, []string{"g"}, "geometry", "Check the phone's geometry again"},
	{OtherPhone, Calibrate, []string{"d"}, "phone", "Calibrate another phone"},

	{Toggle, Plugins, []string{"e"}, "enable/disable", "Enable or disable the plugin"},
	{Reload, Plugins, []string{"r"}, "reload", "Reload the plugin"},

	{Narrow, Journal, []string{"f"}, "filters", "Show one state, risk, agent, phone or capability"},
	{Reads, Journal, []string{".", "alt+."}, "show reads", "Show or hide the reads that succeeded"},
	{Older, Journal, []string{"]", "right"}, "older", "Go to the page of older requests"},
	{Newer, Journal, []string{"[", "left"}, "newer", "Go to the page of newer requests"},
	{Verify, Journal, []string{"V"}, "verify", "Check the journal for edited or removed entries"},

	{Retry, Past, []string{"P", "alt+P"}, "propose again", "Propose an expired request again"},
	{UndoRequest, Past, []string{"u", "alt+u"}, "undo", "Propose the action that takes the request back"},
	{FlipScreen, Past, []string{"b", "alt+b"}, "before/after", "Show the screen before the request, or after it"},

	{PauseAgent, Agents, []string{"P", "alt+P"}, "pause agent", "Hold this agent's requests, or let them go on"},
	{Disconnect, Agents, []string{"d", "alt+d"}, "disconnect", "End this agent's connections, with their requests, grants and leases"},
	{EndLease, Agents, []string{"l", "alt+l"}, "end lease", "Free the phone from this agent's lease or turn"},
	{RemoveRule, Agents, []string{"x", "alt+x"}, "remove", "Take the selected rule out of the config"},

	{Up, Everywhere, []string{"up", "k"}, "up", "Move up"},
	{Down, Everywhere, []string{"down", "j"}, "down", "Move down"},
	{PageUp, Everywhere, []string{"pgup", "ctrl+u"}, "page up", "Scroll a page up"},
	{PageDown, Everywhere, []string{"pgdown", "ctrl+d"}, "page down", "Scroll a page down"},
	{First, Everywhere, []string{"home"}, "first", "Go to the top"},
	{Last, Everywhere, []string{"end"}, "last", "Go to the bottom"},
	{Next, Everywhere, []string{"tab"}, "panel", "Focus the next panel"},
	{Previous, Everywhere, []string{"shift+tab"}, "previous panel", "Focus the previous panel"},
	{Open, Everywhere, []string{"enter"}, "open", "Open or use what is selected"},
	{Back, Everywhere, []string{"esc"}, "back", "Go back; clear the filter or the marks"},
	{Filter, Everywhere, []string{"/"}, "filter", "Filter or search the focused panel"},
	{Refresh, Everywhere, []string{"ctrl+r"}, "refresh", "Read it again"},
	{Picture, Everywhere, []string{"v"}, "view", "Change how the phone is drawn"},
	{Pause, Everywhere, []string{"p"}, "pause", "Pause or resume everything that agents do"},
	{Goal, Everywhere, []string{">"}, "agent goal", "Give the built-in agent a goal; read its steps or stop it"},
	{Theme, Everywhere, []string{"T"}, "theme", "Choose a theme"},
	{ShowQueue, Everywhere, []string{"1"}, "Queue", "Go to the Queue"},
	{ShowDevices, Everywhere, []string{"2"}, "Devices", "Go to Devices"},
	{ShowExplore, Everywhere, []string{"3"}, "Explore", "Go to Explore"},
	{ShowCalibrate, Everywhere, []string{"4"}, "Calibrate", "Go to Calibrate"},
	{ShowPlugins, Everywhere, []string{"5"}, "Plugins", "Go to Plugins"},
	{ShowJournal, Everywhere, []string{"6"}, "Journal", "Go to the Journal"},
	{ShowAgents, Everywhere, []string{"7", "alt+7"}, "Agents", "Go to the agents and the rules"},
	{Palette, Everywhere, []string{":"}, "commands", "Find a command by name"},
	{Help, Everywhere, []string{"?"}, "help", "Show the keys"},
	{Quit, Everywhere, []string{"q"}, "quit", "Close the console; ctrl+c always does"},
}
