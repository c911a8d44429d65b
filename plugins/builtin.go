// Package plugins lists the plugins that come with tapgate.
package plugins

import (
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/android"
	"github.com/tapgate/tapgate/plugins/anthropic"
	"github.com/tapgate/tapgate/plugins/calendar"
	"github.com/tapgate/tapgate/plugins/files"
	"github.com/tapgate/tapgate/plugins/gmail"
	"github.com/tapgate/tapgate/plugins/helper"
	"github.com/tapgate/tapgate/plugins/instagram"
	"github.com/tapgate/tapgate/plugins/messages"
	"github.com/tapgate/tapgate/plugins/notifications"
	"github.com/tapgate/tapgate/plugins/openai"
	"github.com/tapgate/tapgate/plugins/phone"
	"github.com/tapgate/tapgate/plugins/play"
	"github.com/tapgate/tapgate/plugins/postgres"
	"github.com/tapgate/tapgate/plugins/quicksettings"
	"github.com/tapgate/tapgate/plugins/settings"
	"github.com/tapgate/tapgate/plugins/spotify"
	"github.com/tapgate/tapgate/plugins/telegram"
	"github.com/tapgate/tapgate/plugins/telegrambot"
	"github.com/tapgate/tapgate/plugins/webhook"
	"github.com/tapgate/tapgate/plugins/whatsapp"
	"github.com/tapgate/tapgate/plugins/x"
	"github.com/tapgate/tapgate/plugins/youtube"
)

// Builtin returns new instances of them, for one runtime.
func Builtin() []core.Plugin {
	return []core.Plugin{
		android.New(),
		messages.New(),
		whatsapp.New(),
		telegram.New(),
		gmail.New(),
		instagram.New(),
		x.New(),
		youtube.New(),
		spotify.New(),
		settings.New(),
		phone.New(),
		files.New(),
		play.New(),
		notifications.New(),
		quicksettings.New(),
		calendar.New(),
		helper.New(),
		postgres.New(),
		anthropic.New(),
		openai.New(),
		webhook.New(),
		telegrambot.New(),
	}
}
