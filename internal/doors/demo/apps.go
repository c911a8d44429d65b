package demo

import "github.com/tapgate/tapgate/adb/sim"

// use is a step that runs an app plugin's capability.
func use(plugin, action string, params args, reason string, ifDenied ...step) step {
	return step{"android_plugin_action", args{"plugin": plugin, "action": action, "params": params}, reason, ifDenied}
}

// opening stages a scene by opening a link, as the phone's owner would.
func opening(pkg, link string) func(*sim.Phone) error {
	return func(p *sim.Phone) error {
		return p.Inside(pkg, func(c *sim.Context) { c.Start(sim.Intent{Action: "android.intent.action.VIEW", Data: link}) })
	}
}

func answerOnWhatsApp() scene {
	return scene{opening("com.whatsapp", "https://wa.me/15550100"), []step{
		use("whatsapp", "send", args{"to": "Team A", "text": "At six, by the station"}, "they asked when to meet",
			key("home", "you said no, so the question stays unanswered")),
		use("whatsapp", "read", args{"to": "Team A", "limit": 2}, "see whether they have answered"),
	}}
}

func likeOnInstagram() scene {
	const post = "https://www.instagram.com/p/CxSnow01/"
	return scene{opening("com.instagram.android", post), []step{
		use("instagram", "like", args{"user": "trailnotes", "link": post}, "you asked me to like this one",
			key("home", "you said no, so the post stays as it is")),
	}}
}

func answerEmail() scene {
	return scene{func(p *sim.Phone) error { return p.Open("com.google.android.gm") }, []step{
		use("gmail", "reply", args{"from": "Sam Lee", "subject": "Friday's agenda", "text": "Ten works for me"}, "your calendar is free at ten",
			key("home", "you said no, so the email stays unanswered")),
	}}
}

func saveOnSpotify() scene {
	return scene{opening("com.spotify.music", "spotify:track:0ClairDeLune0000000001:play"), []step{
		use("spotify", "save", args{}, "you said that you like this track", key("home", "you said no, so the library stays as it is")),
		use("spotify", "pause", args{}, "done listening"),
	}}
}

func bookDentist() scene {
	return scene{func(p *sim.Phone) error {
		return chat(p, "+15550102", "The dentist can see you on Tuesday at 9:30", "")
	}, []step{
		use("calendar", "create", args{"title": "Dentist", "start": "next Tuesday 9:30am", "end": "10am"}, "Sam passed on the appointment",
			key("home", "you said no, so the calendar stays as it is")),
		use("calendar", "agenda", args{"from": "next Tuesday", "days": 1}, "look for a clash"),
	}}
}

func silenceForMeeting() scene {
	return scene{func(p *sim.Phone) error { p.PutSetting("global", "zen_mode", "0"); return nil }, []step{
		use("quicksettings", "dnd", args{"state": "on"}, "your meeting is about to start", key("home", "you said no, so the phone may ring")),
	}}
}
