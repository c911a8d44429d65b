package adb

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Notification is one entry of the shade.
type Notification struct {
	// Key stays the same when an app updates the notification.
	Key   string `json:"key"`
	App   string `json:"app"`
	Title string `json:"title"`
	// Text is the expanded text, where there is one.
	Text    string    `json:"text"`
	When    time.Time `json:"when,omitzero"`
	Actions []string  `json:"actions,omitempty"`
	// Ongoing ones cannot be dismissed.
	Ongoing bool `json:"ongoing,omitempty"`
	// Summary ones stand for a group, whose members are listed too.
	Summary bool `json:"summary,omitempty"`
}

// Notifications lists what is in the shade, with its text, for every app.
func (d *Device) Notifications(ctx context.Context) ([]Notification, error) {
	return get(ctx, d, reads("Read the notifications").private(), func(ctx context.Context) ([]Notification, error) {
		// A message can spell out a whole record, but not in the dump that withholds text.
		dumps, out, err := d.askEach(ctx, "dumpsys notification", "dumpsys notification --noredact")
		if err != nil {
			return nil, err
		}
		return parseNotifications(dumps[0], dumps[1]), judge("dumpsys", out)
	})
}

var (
	recordHead  = regexp.MustCompile(`(?m)^ +NotificationRecord\((0x[0-9a-f]+): pkg=(\S+) .*? key=(.*?)(?:: Notification\(.*)?\r?$`)
	nextSection = regexp.MustCompile(`(?m)^  \S`)
	recordFlags = regexp.MustCompile(`(?m)^ +flags=(\S*)`)
	recordWhen  = regexp.MustCompile(`(?m)^ +(?:when|mCreationTimeMs)=([1-9]\d*)`)
	actionTitle = regexp.MustCompile(`(?m)^ +\[\d+\] "(.*)" -> `)
	extraLine   = regexp.MustCompile(`(?m)^ {8,}(?:([\w.]+)=|\}\r?$)`)
	extraText   = regexp.MustCompile(`(?s)^\w+ \((.*)\)\s*$`)
)

// parseNotifications takes the list from the redacted dump, and each record's
// contents from the full one, where it is found by an address that no sender can know.
func parseNotifications(redacted, full string) []Notification {
	_, live, _ := strings.Cut(redacted, "Notification List:")
	if end := nextSection.FindStringIndex(live); end != nil { // snoozed and archived ones follow
		live = live[:end[0]]
	}
	listed := map[string]bool{}
	for _, head := range recordHead.FindAllStringSubmatch(live, -1) {
		listed[head[1]] = true
	}
	heads := slices.DeleteFunc(recordHead.FindAllStringSubmatchIndex(full, -1), func(at []int) bool {
		address := full[at[2]:at[3]]
		defer delete(listed, address)
		return !listed[address]
	})
	all := []Notification{}
	for i, at := range heads {
		end := len(full)
		if i+1 < len(heads) {
			end = heads[i+1][0]
		}
		all = append(all, parseNotification(full[at[4]:at[5]], full[at[6]:at[7]], full[at[1]:end]))
	}
	return all
}

func parseNotification(app, key, record string) Notification {
	fields, rest, _ := strings.Cut(record, " extras={")
	extras := parseExtras(rest)
	flags := find(recordFlags, fields)
	n := Notification{
		Key: key, App: app,
		Title:   extras["android.title"],
		Text:    cmp.Or(extras["android.bigText"], extras["android.text"]),
		Ongoing: hasFlag(flags, "ONGOING_EVENT", 0x2) || hasFlag(flags, "NO_CLEAR", 0x20),
		Summary: hasFlag(flags, "GROUP_SUMMARY", 0x200),
	}
	if ms, err := strconv.ParseInt(find(recordWhen, record), 10, 48); err == nil {
		n.When = time.UnixMilli(ms)
	}
	for _, action := range actionTitle.FindAllStringSubmatch(fields, -1) {
		n.Actions = append(n.Actions, action[1])
	}
	return n
}

// parseExtras reads up to the closing brace. Values are not escaped and can
// span lines; the first of a name wins, so a text cannot replace its title.
func parseExtras(block string) map[string]string {
	extras := map[string]string{}
	starts := extraLine.FindAllStringSubmatchIndex(block, -1)
	for i := 0; i+1 < len(starts) && starts[i][2] >= 0; i++ {
		name := block[starts[i][2]:starts[i][3]]
		if _, seen := extras[name]; !seen {
			extras[name] = find(extraText, block[starts[i][1]:starts[i+1][0]])
		}
	}
	return extras
}

// hasFlag reads flags in hex, up to Android 14, or by name.
func hasFlag(flags, name string, bit uint64) bool {
	if bits, err := strconv.ParseUint(flags, 0, 64); err == nil {
		return bits&bit != 0
	}
	return slices.Contains(strings.Split(flags, "|"), name)
}

// Panel is a position of the shade that pulls down from the status bar.
type Panel string

// The positions of the shade.
const (
	PanelClosed        Panel = "collapse"
	PanelNotifications Panel = "expand-notifications"
	PanelQuickSettings Panel = "expand-settings"
)

var panelSummaries = map[Panel]string{
	PanelClosed: "Close the shade", PanelNotifications: "Open the notifications", PanelQuickSettings: "Open Quick Settings",
}

// ShowPanel opens or closes the shade. It is an Act.
func (d *Device) ShowPanel(ctx context.Context, p Panel) error {
	summary, ok := panelSummaries[p]
	if !ok {
		return invalid("unknown panel %q", string(p))
	}
	return d.do(ctx, acts("%s", summary).on("com.android.systemui"), func(ctx context.Context) error {
		return d.change(ctx, "cmd", "statusbar", string(p))
	})
}
