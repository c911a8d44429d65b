// Package withhold keeps a denied app out of the screens on which the system
// shows other apps' content: notifications and recent apps.
//
// A screen is read once for everyone, so what a rule shields from one agent is
// withheld from all. Where the phone does not say whose something is, it is
// withheld too. A picture is withheld whole, since it may be a moment older or
// newer than its tree.
package withhold

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/core/policy"
)

const (
	systemUI = "com.android.systemui"
	// standIn is the description of what has been withheld.
	standIn = "(withheld by the policy)"
)

var (
	// rowIDs name a notification in AOSP's shade and in Huawei's.
	rowIDs = []string{"expandableNotificationRow", "status_bar_notification_row_layout"}
	// recentsIDs name the cards of recent apps in Launcher3, and in System UI before it and MIUI.
	recentsIDs = []string{"overview_panel", "recents_view"}

	errPicture = errors.New("the picture is withheld because it may show an app that the policy shields")
)

// Phone is a phone under a policy.
type Phone struct {
	Device *adb.Device
	// Names are all that a rule may call it.
	Names []string
	Rules policy.Rules
}

// From takes what the rules shield out of a look. Only a tree can tell whether
// the launcher shows recent apps, so without one its picture may be withheld.
func (p Phone) From(ctx context.Context, look *adb.Observation) {
	if !p.Rules.ShieldsApps() || look.Tree == nil && look.Picture == nil {
		return
	}
	rows, notifications := p.inNotifications(ctx, look)
	cards, recents := p.inRecents(ctx, look)
	if !notifications && !recents {
		return
	}
	look.Tree = without(look.Tree, append(rows, cards...))
	if look.Picture != nil {
		look.Picture, look.Reduced, look.PictureErr = nil, nil, errPicture
	}
}

// Touched reports whether an input would open or dismiss what has been withheld. Scrolling past it is free.
func Touched(tree *screen.Tree, in adb.Input) bool {
	across, along := in.To.X-in.At.X, in.To.Y-in.At.Y
	for n := range tree.Under(in.At) {
		if n.Description == standIn {
			scrolls := in.Kind == adb.Swipe && along*along > max(4*across*across, 50*50) && !slices.Contains(recentsIDs, n.ID())
			return !scrolls
		}
	}
	return false
}

// without returns a copy of a tree in which those nodes are empty stand-ins.
func without(tree *screen.Tree, nodes []*screen.Node) *screen.Tree {
	withheld := map[int]bool{}
	for _, n := range nodes {
		withheld[n.Order] = true
	}
	tree = tree.Redacted()
	order := 0
	for n := range tree.All() {
		if withheld[n.Order] {
			n.Text, n.Hint, n.Description, n.Children = "", "", standIn, nil
		}
		n.Order = order
		order++
	}
	return tree
}

// inRecents returns every card if any is shielded: a card gives its app's label, and not its package.
func (p Phone) inRecents(ctx context.Context, look *adb.Observation) (cards []*screen.Node, shown bool) {
	ownScreen := strings.Contains(look.State.Activity, "RecentsActivity")
	for n := range look.Tree.All() {
		if slices.Contains(recentsIDs, n.ID()) && !n.Visible().Empty() {
			cards = append(cards, n)
		}
	}
	if len(cards) == 0 && !ownScreen && look.Tree != nil {
		return nil, false
	}
	recents, err := p.Device.Recents(ctx)
	front := look.State.App
	hosts := front == recents.Host || front == systemUI || recents.Host == "" && len(cards) > 0
	shielded := slices.ContainsFunc(recents.Apps, func(app string) bool { return p.Rules.Shields(p.Names, app, front) })
	if err == nil && (!hosts || !shielded) {
		return nil, false
	}
	if len(cards) == 0 && look.Tree != nil {
		cards = look.Tree.Roots
	}
	return cards, true
}

func (p Phone) inNotifications(ctx context.Context, look *adb.Observation) (nodes []*screen.Node, shown bool) {
	var system []*screen.Node
	for n := range look.Tree.All() {
		if n.Package == systemUI {
			system = append(system, n)
		}
	}
	poppedUp := slices.ContainsFunc(look.State.Covers, func(c adb.Cover) bool { return c.Name == "NotificationShade" })
	if len(system) == 0 && look.State.App != systemUI && !poppedUp {
		return nil, false
	}
	all, err := p.Device.Notifications(ctx)
	var free, shielded []adb.Notification
	for _, n := range all {
		if p.Rules.Shields(p.Names, n.App, systemUI) {
			shielded = append(shielded, n)
		} else if err == nil {
			free = append(free, n)
		}
	}
	if err == nil && len(shielded) == 0 {
		return nil, false
	}
	for _, n := range system {
		words := screen.Plain(n.Text)
		switch {
		case isRow(n) && !slices.ContainsFunc(free, func(of adb.Notification) bool { return shows(n, of) }):
			nodes = append(nodes, n)
		case words != "" && slices.ContainsFunc(free, func(of adb.Notification) bool { return words == screen.Plain(of.Title) }):
		case slices.ContainsFunc(shielded, func(of adb.Notification) bool { return quotes(n, of) }):
			nodes = append(nodes, n) // an icon or the media player repeats its words outside its row
		}
	}
	return nodes, true
}

func isRow(n *screen.Node) bool {
	return slices.Contains(rowIDs, n.ID()) || n.Parent != nil && n.Parent.ID() == "notification_stack_scroller"
}

// shows reports whether a row has a notification's title and the start of its text.
func shows(row *screen.Node, of adb.Notification) bool {
	title, text := screen.Plain(of.Title), firstLine(of.Text)
	hasTitle, hasText := false, text == ""
	for n := range row.All() {
		words := screen.Plain(n.Text)
		hasTitle, hasText = hasTitle || title != "" && words == title, hasText || strings.HasPrefix(words, text)
	}
	return hasTitle && hasText
}

// quotes reports whether a view's own words give a notification away. Words too
// short to tell from a clock or a tile count only when they are the whole.
func quotes(n *screen.Node, of adb.Notification) bool {
	const telling = 4
	for _, secret := range []string{screen.Plain(of.Title), firstLine(of.Text)} {
		for _, words := range []string{screen.Plain(n.Text), screen.Plain(n.Description)} {
			if secret != "" && words == secret || len(secret) >= telling && strings.Contains(words, secret) {
				return true
			}
		}
	}
	return false
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return screen.Plain(line)
}
