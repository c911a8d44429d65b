package sim

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/tapgate/tapgate/adb/sim/ui"
)

// App describes a simulated app. It holds no state, so one App can be
// installed on many phones: what changes lives behind the [Context].
type App struct {
	Package, Label string
	Version        string // "1.0" by default
	Activity       string // what the launcher starts: ".Main" or a full class name
	System         bool   // came with the phone

	Screens    map[string]Screen // by name; "main" opens first, and without it the app has no icon
	Activities map[string]string // the class of each screen that is not Activity
	Filters    []Filter
	Tables     map[string][]Row        // the app's own data, as installed
	Languages  map[string]Translations // by language, such as "pt"; its APKs hold them

	Secure []string // screens that screenshots show black
}

// Screen builds a screen from the app's state. It is called whenever the
// phone is looked at or touched, so only the handlers in it may change anything.
type Screen func(c *Context) *ui.View

// Filter says which intents an app takes. Filters are tried in order. One for
// the action MAIN gives the app a second icon, which the phone lists first.
type Filter struct {
	Action string // "VIEW" stands for android.intent.action.VIEW
	Prefix string // of the data; "" takes any data that comes with Action, unless that is VIEW
	MIME   string // "image/*"
	Screen string
	Open   func(c *Context) // if set, runs on the new screen: copy from c.Intent to its variables
}

// Row is a row of a table. Its "_id" is given on insertion.
type Row map[string]string

// Dialog is a question over the screen. Any button, Back or a tap outside closes it.
type Dialog struct {
	Package        string // whose window it is, if not the app's
	Title, Message string
	Buttons        []string // the last one confirms; "OK" by default
	OnButton       func(text string)
}

// Context is a screen's hold on its app and phone. Use it only inside a
// [Screen], a handler, [Filter.Open] or [Phone.Inside].
type Context struct {
	Intent Intent // that started this screen
	phone  *Phone
	act    *activity
}

// Var returns one of this screen's variables, which live until it is closed.
func (c *Context) Var(name string) *string {
	if c.act.vars[name] == nil {
		c.act.vars[name] = new(string)
	}
	return c.act.vars[name]
}

// Get returns a variable's value.
func (c *Context) Get(name string) string { return *c.Var(name) }

// Set changes a variable.
func (c *Context) Set(name, value string) { *c.Var(name) = value }

// Field is a field whose resource id is also the name of its variable.
func (c *Context) Field(id, hint string) *ui.View { return ui.Field(c.Var(id), hint).ID(id) }

// Go opens another screen of the app, with variables given as names and values.
func (c *Context) Go(screen string, vars ...string) {
	next := c.phone.newActivity(c.act.app, screen, Intent{})
	for name, value := range fromPairs(vars) {
		next.context.Set(name, value)
	}
	c.phone.push(next)
}

// To returns a handler that calls [Context.Go].
func (c *Context) To(screen string, vars ...string) func() {
	return func() { c.Go(screen, vars...) }
}

// Back closes this screen.
func (c *Context) Back() { c.phone.finish(func(a *activity) bool { return a == c.act }) }

// Start sends an intent, and reports whether an app took it.
func (c *Context) Start(in Intent) bool {
	app, filter := c.phone.resolve(in)
	if app != nil {
		c.phone.start(app, filter, in)
	}
	return app != nil
}

// Ask shows a dialog.
func (c *Context) Ask(d Dialog) { c.phone.ask(c.act.app, d) }

// Effect records that something happened in the world, with fields given as
// names and values: c.Effect("sent", "to", number, "text", text).
func (c *Context) Effect(kind string, fields ...string) {
	c.phone.effect(c.act.app.Package, kind, fields...)
}

// Saved returns the app's own values, which last until its data is cleared.
func (c *Context) Saved() map[string]string { return c.act.app.saved }

func (c *Context) tablesWith(name string) map[string][]Row {
	if _, provided := providerColumns[name]; provided && c.act.app.tables[name] == nil {
		return c.phone.tables
	}
	return c.act.app.tables
}

// Rows returns the rows of a table that hold the given columns and values,
// oldest first. Changing a row changes the table. Beside the app's own tables
// there are the phone's: sms, calls, phones (read only), events, attendees and calendars.
func (c *Context) Rows(table string, where ...string) []Row {
	rows := c.tablesWith(table)[table]
	if table == phonesTable && rows == nil {
		rows = c.phone.phoneNumbers()
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool {
		for column, value := range fromPairs(where) {
			if row[column] != value {
				return true
			}
		}
		return false
	})
}

// Insert adds a row to a table.
func (c *Context) Insert(table string, row Row) { insert(c.tablesWith(table), table, row) }

// Delete removes a row from a table.
func (c *Context) Delete(table string, row Row) {
	tables := c.tablesWith(table)
	tables[table] = slices.DeleteFunc(tables[table], func(r Row) bool { return r["_id"] == row["_id"] })
}

func insert(tables map[string][]Row, table string, row Row) Row {
	last := 0
	if rows := tables[table]; len(rows) > 0 {
		last, _ = strconv.Atoi(rows[len(rows)-1]["_id"])
	}
	added := Row{"_id": strconv.Itoa(last + 1)}
	maps.Copy(added, row)
	tables[table] = append(tables[table], added)
	return added
}

// Now returns the phone's time.
func (c *Context) Now() time.Time { return c.phone.opts.Now() }

// SDK returns the phone's API level, for an app whose ids differ between builds.
func (c *Context) SDK() int { return c.phone.opts.SDK }

// Installed reports whether a package is on the phone.
func (c *Context) Installed(pkg string) bool { return c.phone.app(pkg) != nil }

// Install adds an app, as a store does.
func (c *Context) Install(app App) { c.phone.install(app) }

// Uninstall removes an app, if it is there.
func (c *Context) Uninstall(pkg string) {
	if app := c.phone.app(pkg); app != nil {
		c.phone.uninstall(app)
	}
}

// Notify posts a notification from this app.
func (c *Context) Notify(n Notification) {
	n.Package = cmp.Or(n.Package, c.act.app.Package)
	c.phone.notify(n)
}

// Play starts a media session on the first of the tracks.
func (c *Context) Play(tracks ...Track) {
	c.phone.media = playback{app: c.act.app.Package, tracks: tracks, playing: true}
}

// Playing returns the media session's track, if any, and whether it plays.
func (c *Context) Playing() (Track, bool) { return c.phone.media.track(), c.phone.media.playing }

// Media presses play, pause, play-pause, stop, next or previous.
func (c *Context) Media(button string) { c.phone.media.press(button) }
