package appkit

import (
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// Screen says where controls are, so that `tapgate calibrate check` can walk
// there and try them. Start from [Home], and name each screen as it would read after "on":
//
//	list := appkit.Home("the list of chats", newChat)
//	chat := list.Tap(row, "a chat", title, field)
//	app.Screens = []appkit.Screen{list, chat, chat.Given("a draft", send)}
type Screen struct {
	name, needs string
	via         []move
	shows       []Locator
	repeats     bool
}

// move is a tap on a locator, whose selectors are parsed late, or else the one given.
type move struct {
	core.Move
	on *Locator
}

// Home is the screen that the app opens on.
func Home(name string, shows ...Locator) Screen { return Screen{name: name, shows: shows} }

// Linked is the screen that an intent opens. It must not fill in a draft.
func Linked(intent adb.Intent, name string, shows ...Locator) Screen {
	return Screen{}.then(move{Move: core.Move{Open: &intent}}, name, shows)
}

// Shade is the notifications or the Quick Settings.
func Shade(panel adb.Panel, name string, shows ...Locator) Screen {
	return Screen{}.then(move{Move: core.Move{Panel: panel}}, name, shows)
}

// Tap is the screen that follows a tap on a control of s or, for a
// [Catalog.Text] such as a row, on the last one in sight.
func (s Screen) Tap(on Locator, name string, shows ...Locator) Screen {
	return s.then(move{on: &on}, name, shows)
}

// Given is s with controls that show only with something that a walk cannot
// bring about, such as "a draft". Their absence does not count against them.
func (s Screen) Given(needs string, shows ...Locator) Screen {
	return Screen{name: s.name, via: s.via, shows: shows, needs: needs}
}

// Rows is s with controls that show once in each row of its list.
func (s Screen) Rows(shows ...Locator) Screen {
	return Screen{name: s.name, via: s.via, shows: shows, repeats: true}
}

func (s Screen) then(m move, name string, shows []Locator) Screen {
	return Screen{name: name, via: append(slices.Clip(s.via), m), shows: shows}
}

func (s Screen) declared() core.Screen {
	controls := slices.DeleteFunc(kit.Map(s.shows, func(l Locator) string { return l.name }), func(name string) bool { return name == "" })
	return core.Screen{Name: s.name, Via: kit.Map(s.via, move.declared), Shows: controls, Needs: s.needs, Repeats: s.repeats}
}

func (m move) declared() core.Move {
	switch {
	case m.on == nil:
		return m.Move
	case m.on.name != "":
		return core.Move{Tap: m.on.name}
	}
	return core.Move{Pick: m.on.selectors()}
}
