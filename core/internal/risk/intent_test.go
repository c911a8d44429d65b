package risk_test

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core/internal/risk"
)

func start(intent adb.Intent) adb.Input { return adb.Input{Kind: adb.Start, Intent: &intent} }

const action = "android.intent.action."

func TestLinks(t *testing.T) {
	var tests []judgement
	for want, links := range map[adb.Risk]string{
		act: `https://example.com https://example.com/blog/how-to-buy-a-house https://example.com/search?q=pay+now;x=100%25
			https://wa.me/15550100?text=pay%20me https://api.whatsapp.com/send?phone=1 smsto:+15550100 mailto:a@example.com?subject=Hi
			tg://resolve?domain=a&text=hi tg://share?url=a&text=b tg://search?query=a tg://openmessage?user_id=1 https://t.me/a?text=hi
			https://twitter.com/intent/tweet?text=hi https://x.com/intent/follow?screen_name=a twitter://post?message=hi
			instagram://direct-inbox https://www.instagram.com/p/abc/ https://www.youtube.com/watch?v=abc spotify:search:100%25%20pure
			market://details?id=a https://play.google.com/store/apps/details?id=a tel:+1-555-0100 geo:0,0?q=pay
			content://com.android.calendar/time/1700000000000 content://com.android.externalstorage.documents/root/primary`,
		commit: `tg://call tg://resolve?domain=bot&start=go https://t.me/bot?START=go tg://join?invite=a upi://pay?pa=a bitcoin:abc
			tel:*%2306%23 tel:555#1 tel:555,1234 intent://x#Intent;end javascript:alert(1) file:///sdcard/a.apk content://sms/inbox
			https://example.com/unsubscribe?id=1 https://example.com/a?action=delete https://example.com/%63onfirm
			https://example.com/a?auth_token=1 https://a:b@example.com http://192.0.2.1/ http://router/ https://example.com/%zz`,
	} {
		for link := range strings.FieldsSeq(links) {
			tests = append(tests, judgement{name: link, in: start(adb.Intent{Action: action + "VIEW", Data: link}), want: want})
		}
	}
	check(t, risk.New(nil, nil), tests)
}

func TestIntents(t *testing.T) {
	check(t, risk.New(nil, nil), []judgement{
		{name: "launch", in: adb.Input{Kind: adb.Launch, App: "com.example"}, want: act},
		{name: "settings", in: start(adb.Intent{Action: "android.settings.APPLICATION_DETAILS_SETTINGS", Data: "package:a"}), want: act},
		{name: "a draft", in: start(adb.Intent{Action: action + "SENDTO", Data: "smsto:1", Extras: []adb.Extra{{Key: "sms_body", Value: "hi"}}}), want: act},
		{name: "dial", in: start(adb.Intent{Action: action + "DIAL", Data: "tel:5550100"}), want: act},
		{name: "a calendar form", in: start(adb.Intent{Action: action + "INSERT", Data: "content://com.android.calendar/events"}), want: act},
		{name: "the call log", in: start(adb.Intent{Action: action + "VIEW", MIME: "vnd.android.cursor.dir/calls"}), want: act},
		{name: "a main activity", in: start(adb.Intent{Component: "com.whatsapp/.Main"}), want: act},
		{name: "call", in: start(adb.Intent{Action: action + "CALL", Data: "tel:5550100"}), want: commit, why: "call"},
		{name: "uninstall", in: start(adb.Intent{Action: action + "DELETE", Data: "package:a"}), want: commit},
		{name: "an app's own action", in: start(adb.Intent{Action: "com.example.VIEW"}), want: commit},
		{name: "an unknown extra", in: start(adb.Intent{Action: action + "SEND", Extras: []adb.Extra{{Key: "skip_ui"}}}), want: commit, why: "extra"},
		{name: "a harmless action at another activity", in: start(adb.Intent{Action: "android.settings.SETTINGS", Component: "a/.Wipe"}), want: commit},
		{name: "none", in: adb.Input{Kind: adb.Start}, want: commit},
	})
}
