package risk

import (
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

const intentAction = "android.intent.action."

var (
	// openingActions show something or start a draft, given a harmless link or none.
	openingActions = strings.Fields("MAIN VIEW SEND SEND_MULTIPLE SENDTO DIAL INSERT VIEW_DOWNLOADS WEB_SEARCH SEARCH SHOW_ALARMS POWER_USAGE_SUMMARY")
	// draftExtras fill in a form. Any other might tell the app to skip it.
	draftExtras = strings.Fields(`android.intent.extra.SUBJECT android.intent.extra.TEXT android.intent.extra.STREAM
		android.intent.extra.EMAIL android.intent.extra.CC android.intent.extra.BCC android.intent.extra.TITLE
		sms_body address subject query title description eventLocation beginTime endTime allDay name phone email`)
	frontDoor = regexp.MustCompile(`^com\.android\.settings/(com\.android\.settings)?\.Settings(\$\w+)?$|(Main|Home|Launch|Launcher|Start)(Activity)?$`)

	// openingLinks match, in lower case and without the query, links that only show a page or a draft.
	openingLinks = regexp.MustCompile(`^(?:(?:smsto|sms|mmsto|mms|mailto|geo|spotify|vnd\.youtube):.*` +
		`|tel:(?://)?[-+ ().\d]*` +
		`|market://(?:details|search)` +
		`|whatsapp://send/?|https://api\.whatsapp\.com/send/?` +
		`|tg://(?:resolve|search|share|msg|msg_url|openmessage)|https://t\.me/share(?:/url)?` +
		`|twitter://(?:post|search|user|status|timeline|messages)|https://(?:twitter|x)\.com/intent/(?:tweet|post|follow|user)` +
		`|instagram://(?:direct-inbox|user)` +
		`|content://(?:com\.android\.calendar/(?:events|time)|com\.android\.contacts/contacts|contacts/people|call_log/calls)(?:/\d*)?` +
		`|content://com\.android\.externalstorage\.documents/(?:root|document)/.*)$`)
	telegram = regexp.MustCompile(`^(?:tg:|https?://(?:www\.)?(?:t\.me|telegram\.(?:me|dog))/)`)
	// telegramKeys leave out "start" and its kin, which message a bot or join a call.
	telegramKeys = strings.Fields("domain phone text url query user_id chat_id message_id post profile")
	// oneClickKeys carry the authority of a link that acts when it is opened.
	oneClickKeys = strings.Fields("token otp nonce signature")
)

func judgeIntent(in *adb.Intent) Verdict {
	if in == nil {
		return unknown("there is no intent to judge")
	}
	action, standard := strings.CutPrefix(in.Action, intentAction)
	switch {
	case in.Component != "" && (!frontDoor.MatchString(in.Component) || len(in.Extras) > 0):
		return unknown("it starts a named activity, which can do anything")
	case strings.HasPrefix(in.Action, "android.settings.") && (in.Data == "" || strings.HasPrefix(in.Data, "package:")):
		return act("it opens a page of Settings")
	case standard && strings.HasPrefix(action, "CALL"):
		return commit("it places a call at once")
	case in.Action != "" && (!standard || !slices.Contains(openingActions, action)):
		return commit("the intent's action is not one of the harmless ones")
	case slices.ContainsFunc(in.Extras, func(e adb.Extra) bool { return !slices.Contains(draftExtras, e.Key) }):
		return commit("the intent carries an extra that is not one of the harmless ones")
	case in.MIME == "application/vnd.android.package-archive":
		return commit("it offers an app for installation")
	case in.Data == "":
		return act("it only opens a page or a draft")
	}
	return judgeLink(in.Data)
}

func judgeLink(link string) Verdict {
	address, rawQuery, _ := strings.Cut(strings.ToLower(link), "?")
	address, err := url.PathUnescape(address)
	query, queryErr := url.ParseQuery(strings.ReplaceAll(rawQuery, ";", "&"))
	if err != nil || queryErr != nil {
		return unknown("the link is malformed")
	}
	if strings.HasPrefix(address, "tel:") && strings.ContainsAny(address+rawQuery, "*#%") {
		return commit("the number holds a carrier code, which can run without a call")
	}
	for key := range query {
		if telegram.MatchString(address) && !slices.Contains(telegramKeys, key) {
			return commit("such a Telegram link can message a bot or join a call")
		}
	}
	if openingLinks.MatchString(address) {
		return act("the link only opens a page or a draft")
	}
	u, err := url.Parse(link)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return commit("the link is not one of the harmless kinds")
	}
	return judgePage(u, query)
}

func judgePage(u *url.URL, query url.Values) Verdict {
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if _, err := netip.ParseAddr(host); err == nil || u.User != nil || !strings.Contains(host, ".") || strings.HasSuffix(host, ".local") {
		return commit("the link is not to a plain web page: it names a device or carries a login")
	}
	names := slices.Concat(strings.Split(u.Path, "/"), query["action"], query["do"], query["cmd"], query["op"])
	for key := range query {
		if words.ParseID(key).HasAny(oneClickKeys...) {
			return commit("the link carries a token, so opening it may act at once")
		}
		names = append(names, key)
	}
	for _, name := range names {
		p := words.ParseID(name)
		if m, ok := p.FindVerb(); ok && p.Words() <= 2 {
			return commit(fmt.Sprintf("the link's address says %q, so opening it may act at once", m.Written))
		}
	}
	return act("the link opens a web page")
}
