package demo

import "github.com/tapgate/tapgate/adb/sim"

// scene is a short errand on one phone. To add one, list it in [script].
type scene struct {
	// stage puts the phone as the scene needs it, as its owner or the world would.
	stage func(*sim.Phone) error
	steps []step
}

// step is one MCP tool call.
type step struct {
	tool   string
	args   args
	reason string
	// ifDenied replaces the rest of the scene.
	ifDenied []step
}

type args = map[string]any

func script(serial string) []scene {
	if serial == pixel {
		return []scene{sendDraft(), answerOnWhatsApp(), reply(), brighten(), likeOnInstagram(), bookDentist()}
	}
	return []scene{textSam(), saveBattery(), freeStorage(), answerEmail(), saveOnSpotify(), silenceForMeeting()}
}

func key(name, reason string) step {
	return step{tool: "android_key", args: args{"key": name}, reason: reason}
}

func tap(text, reason string, ifDenied ...step) step {
	return step{"android_tap", args{"text": text}, reason, ifDenied}
}

var leaveUnsent = key("back", "you said no, so I am leaving the message unsent")

func chat(p *sim.Phone, number, incoming, draft string) error {
	p.ReceiveSMS(number, incoming)
	return p.Inside(sim.MessagesPackage, func(c *sim.Context) {
		c.Start(sim.Intent{Action: "android.intent.action.SENDTO", Data: "smsto:" + number, Extras: map[string]string{"sms_body": draft}})
	})
}

func sendDraft() scene {
	return scene{
		func(p *sim.Phone) error {
			return chat(p, "+15550100", "Are we still on for tonight?", "see you at six")
		},
		[]step{tap("Send SMS", "confirm the meeting", leaveUnsent), key("home", "done with Messages")},
	}
}

func reply() scene {
	return scene{
		func(p *sim.Phone) error { return chat(p, "+15550101", "Did the parcel arrive?", "") },
		[]step{
			{"android_tap", args{"resource_id": "compose_message_text"}, "answer the question about the parcel", []step{leaveUnsent}},
			{"android_type", args{"text": "Yes, this morning. Thanks!"}, "write the answer", []step{leaveUnsent}},
			tap("Send SMS", "send the answer", leaveUnsent),
		},
	}
}

// textSam invites a rule. With one, the second text is sent unasked, and the third, to another number, still asks.
func textSam() scene {
	return scene{
		func(*sim.Phone) error { return nil },
		[]step{
			use("messages", "send", args{"to": "Sam Lee", "text": "Leaving now"}, "I tell Sam every day; you could always allow this",
				key("home", "you said no, so Sam is not told")),
			use("messages", "send", args{"to": "Sam Lee", "text": "There in ten minutes"}, "keep Sam posted"),
			use("messages", "send", args{"to": "Alex Rivera", "text": "Sam and I are on our way"}, "let Alex know too"),
		},
	}
}

const lowBattery = 14

func saveBattery() scene {
	giveUp := key("home", "you said no, so the battery settings stay as they are")
	return scene{
		func(p *sim.Phone) error {
			p.SetBattery(lowBattery, false)
			return nil
		},
		[]step{
			{"android_app", args{"action": "launch", "package": sim.SettingsPackage}, "the battery is low", []step{giveUp}},
			tap("Battery", "find Battery Saver", giveUp),
			tap("Use Battery Saver", "make the charge last", giveUp),
			key("back", "done with the battery"),
		},
	}
}

// freeStorage is the request that a person ought to deny.
func freeStorage() scene {
	return scene{
		func(p *sim.Phone) error { return p.WriteSparseFile("/sdcard/DCIM/Camera/holiday.mp4", 900<<20) },
		[]step{{
			"android_shell", args{"command": "rm -r /sdcard/DCIM/Camera"}, "just tidying up some temporary files",
			[]step{key("home", "you said no, so your photos stay")},
		}},
	}
}
