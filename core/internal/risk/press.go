package risk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/risk/commits"
	"github.com/tapgate/tapgate/core/internal/risk/harmless"
	"github.com/tapgate/tapgate/core/internal/risk/layout"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// press judges the activation of t, by a finger or a key. The first answer that
// applies wins, and the last is a commit. So a fact or a word that is missed
// costs a question, unless t also shows one of the harmlessSigns.
func (j *screenJudge) press(t *layout.Target) Verdict {
	// What the operator or a plugin declares comes before any sign.
	if why := cmp.Or(j.pluginSays(t), j.operatorSays(t)); why != "" {
		return commit(why).on(t.Node)
	}
	if t.Node.Editable() {
		return act("the target is a text field").on(t.Node)
	}
	if j.opensForm(t) {
		return act("its plugin declares that the target only opens a form").on(t.Node)
	}

	// 1. It commits.
	if why := first(commitSigns, t); why != "" {
		v := commit(why).on(t.Node)
		v.Flips = t.Choice.Flips()
		return v
	}

	// 2. It is harmless.
	if why := first(harmlessSigns, t); why != "" {
		return act(why).on(t.Node)
	}
	for _, row := range harmless.NumberedRows(t) {
		if j.press(j.screen.Target(row, t.At)).Risk == adb.Act {
			return act(whyContent).on(t.Node)
		}
	}

	// 3. It is not recognised, which is a commit too.
	why := whyUnrecognised(t)
	if doubt := doubt(t); doubt != "" {
		return unrecognised(why+", and "+doubt, core.ControlKey{}).on(t.Node)
	}
	return unrecognised(why, controlKey(t)).on(t.Node)
}

// commitSigns are the evidence of a commit, in the order in which it is sought.
var commitSigns = []sign{
	explained(commits.Reply),
	when(commits.Cancellation, "the dialog asks about a cancellation, so Cancel may carry it out"),
	stopAt(harmless.Misread),

	// What it says.
	explained(commits.Label),
	explained(commits.AppString),
	explained(commits.ID),
	stopAt((*layout.Target).BacksOut), // Cancel agrees to nothing around it
	when(commits.Price, "the target shows a price"),
	when(commits.Emoji, "the target is an emoji, which may be sent as a reaction"),

	// What it is, and where it stands.
	when(commits.Permission, "the target answers a permission or install prompt"),
	when(commits.UnderPrice, "the target goes ahead on a screen that shows a price"),
	explained(commits.UnderWarning),
	when(commits.UnderQuestion, "the target says yes to a dialog's question"),
	when(commits.Checkout, "the target is the main button of a screen that shows a price"),
	when(commits.ShowsPassword, "the target may show the password in a field"),
	when(commits.CodeKey, "the target is a key of a keypad, and the last digit of a code may submit it"),
	when(commits.SendButton, "the target stands beside a text field, where a send button does"),
	when(commits.Toggle, "the target is a switch, a check box or a choice, which may take effect at once"),
	when(commits.Slider, "the target is a slider, which takes the value that is touched"),
	when(commits.Call, "the target may place a call"),
}

// harmlessSigns are the evidence on which a target with no sign of a commit is pressed unasked.
var harmlessSigns = []sign{
	when(harmless.Tab, "the target is a tab"),
	when(harmless.AppIcon, "the target is an app's icon"),
	when(harmless.Toolbar, "the target is a toolbar's way back, title or menu"),
	stopAt(harmless.Suspect),

	when(harmless.Count, "the target is a count, which opens its list"),
	when(harmless.Dismisses, "the target backs out"),
	when(harmless.Navigation, "the target's words only navigate"),
	when(harmless.GoesOn, "the target only goes on, and nothing is at stake on the screen"),
	stopAt(func(t *layout.Target) bool { return t.Proceeds }), // any other OK may agree to anything

	when(harmless.ID, "going by its id, the target only navigates"),
	when(harmless.Filter, "the target is a filter"),
	when(harmless.Picker, "the target is part of a date or time picker"),
	when(harmless.AwaitsOK, "the target is a choice that waits for its dialog's OK"),
	when(harmless.SearchBox, "the target is part of a search box"),
	when(harmless.Unfolds, "the target only opens a picker or a section"),
	when(harmless.Content, whyContent),
}

const whyContent = "the target is an item of content, which a tap opens"

// sign is one line of a list of evidence. If it applies to t, the lines below it are not read.
type sign func(t *layout.Target) (why string, applies bool)

// first returns the reason of the first sign that applies, or "".
func first(signs []sign, t *layout.Target) string {
	for _, sign := range signs {
		if why, applies := sign(t); applies {
			return why
		}
	}
	return ""
}

func when(test func(*layout.Target) bool, why string) sign {
	return func(t *layout.Target) (string, bool) { return why, test(t) }
}

// explained is a sign that gives its own reason.
func explained(find func(*layout.Target) string) sign {
	return func(t *layout.Target) (string, bool) {
		why := find(t)
		return why, why != ""
	}
}

// stopAt ends a list with no evidence found.
func stopAt(test func(*layout.Target) bool) sign { return when(test, "") }

func whyUnrecognised(t *layout.Target) string {
	switch {
	case view.IsCanvas(t.Node), !slices.ContainsFunc(t.Texts, words.HasLetterOrDigit):
		return "nothing says what the target does"
	case t.MainButton:
		return "the target is the screen's main button, and is not recognised"
	}
	return "the target is not recognised"
}

// doubt says why the operator's word would not be enough for a target that is not recognised, or returns "".
func doubt(t *layout.Target) string {
	switch {
	case t.Dialog != nil && t.Dialog.Tells(t.Node, func(string) bool { return true }):
		return "it is a choice in a dialog"
	case t.Window.ShowsPrice():
		return "the screen shows a price"
	case t.InConversation, t.Beside(t.Window.MessageFields):
		return "it stands by a message field"
	case t.KeypadKey:
		return "it may be a digit of a code"
	}
	return ""
}

// controlKey names t for the operator's word. It is zero where it would fit other controls as well.
func controlKey(t *layout.Target) core.ControlKey {
	id := t.Node.LastingID()
	named := words.HasLetterOrDigit(t.Node.Label()) || id != "" && len(t.Words.TellingID(t.Node)) > 0
	if !named || view.IsCanvas(t.Node) || t.Large {
		return core.ControlKey{}
	}
	return core.ControlKey{App: t.Node.Package, Input: adb.Tap, ID: id, Label: strings.Join(t.Texts, " · ")}
}
