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

	Approve  Action = "approve"
	Confirm  Action = "confirm"
	Deny     Action = "deny"
	Edit     Action = "edit"
	Grant    Action = "grant"
	GrantAll Action = "grant_all"
	Revoke   Action = "revoke"
	Mark     Action = "mark"
	MarkAll  Action = "mark_all"
	Run      Action = "run"

	Preflight Action = "preflight"
	Logcat    Action = "logcat"
	Connect   Action = "connect"
	Pair      Action = "pair"
	Alias     Action = "alias"
	Group     Action = "group"

	Toggle Action = "toggle_plugin"
	Reload Action = "reload_plugin"

	Narrow Action = "journal_filters"
	Older  Action = "older"
	Newer  Action = "newer"
	Verify Action = "verify"
)

// table is every key of the console: action, scope, keys, label and help.
var table = []Binding{
	{Approve, Queue, []string{"a"}, "approve", "Approve the request, or the marked ones; answer a question"},
	{Confirm, Queue, []string{"y"}, "confirm", "Confirm a commit; say yes in a dialog on any screen"},
	{Deny, Queue, []string{"d"}, "deny", "Deny the request, or the marked ones, with a reason for the agent"},
	{Edit, Queue, []string{"e"}, "edit", "Edit the parameters before approving"},
	{Grant, Queue, []string{"g"}, "grant", "Approve, and let this agent act in this app for 15 minutes"},
	{GrantAll, Queue, []string{"G"}, "grant all apps", "Approve, and let this agent act in every app for 15 minutes"},
	{Revoke, Queue, []string{"x"}, "revoke", "Revoke a grant"},
	{Mark, Queue, []string{"space"}, "mark", "Mark an act, to decide several at once"},
	{MarkAll, Queue, []string{"M"}, "mark all", "Mark every act in the list"},
	{Run, Queue, []string{"r"}, "run", "Find a capability and run it yourself"},

	{Preflight, Devices, []string{"f"}, "preflight", "Check that the phone is ready for agents"},
	{Logcat, Devices, []string{"l"}, "logcat", "Follow the phone's log, or stop"},
	{Connect, Devices, []string{"c"}, "connect", "Connect to a phone over Wi-Fi"},
	{Pair, Devices, []string{"P"}, "pair", "Pair with a phone over Wi-Fi"},
	{Alias, Devices, []string{"n"}, "alias", "Give the phone a name"},
	{Group, Devices, []string{"o"}, "group", "Show one group of phones"},

	{Toggle, Plugins, []string{"e"}, "enable/disable", "Enable or disable the plugin"},
	{Reload, Plugins, []string{"r"}, "reload", "Reload the plugin"},

	{Narrow, Journal, []string{"f"}, "filters", "Show one state, risk, agent, phone or capability"},
	{Older, Journal, []string{"]", "right"}, "older", "Go to the page of older requests"},
	{Newer, Journal, []string{"[", "left"}, "newer", "Go to the page of newer requests"},
	{Verify, Journal, []string{"V"}, "verify", "Check the journal for edited or removed entries"},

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
	{Palette, Everywhere, []string{":"}, "commands", "Find a command by name"},
	{Help, Everywhere, []string{"?"}, "help", "Show the keys"},
	{Quit, Everywhere, []string{"q"}, "quit", "Close the console; ctrl+c always does"},
}
