// Package plugins lists the plugins that come with tapgate.
package plugins

import (
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/plugins/android"
	"github.com/tapgate/tapgate/plugins/internal/anthropic"
	"github.com/tapgate/tapgate/plugins/internal/calendar"
	"github.com/tapgate/tapgate/plugins/internal/codes"
	"github.com/tapgate/tapgate/plugins/internal/files"
	"github.com/tapgate/tapgate/plugins/internal/gmail"
	"github.com/tapgate/tapgate/plugins/internal/helper"
	"github.com/tapgate/tapgate/plugins/internal/instagram"
	"github.com/tapgate/tapgate/plugins/internal/messages"
	"github.com/tapgate/tapgate/plugins/internal/notifications"
	"github.com/tapgate/tapgate/plugins/internal/openai"
	"github.com/tapgate/tapgate/plugins/internal/phone"
	"github.com/tapgate/tapgate/plugins/internal/play"
	"github.com/tapgate/tapgate/plugins/internal/postgres"
	"github.com/tapgate/tapgate/plugins/internal/quicksettings"
	"github.com/tapgate/tapgate/plugins/internal/settings"
	"github.com/tapgate/tapgate/plugins/internal/spotify"
	"github.com/tapgate/tapgate/plugins/internal/telegram"
	"github.com/tapgate/tapgate/plugins/internal/telegrambot"
	"github.com/tapgate/tapgate/plugins/internal/webhook"
	"github.com/tapgate/tapgate/plugins/internal/whatsapp"
	"github.com/tapgate/tapgate/plugins/internal/x"
	"github.com/tapgate/tapgate/plugins/internal/youtube"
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
		codes.New(),
		helper.New(),
		postgres.New(),
		anthropic.New(),
		openai.New(),
		webhook.New(),
		telegrambot.New(),
	}
}
