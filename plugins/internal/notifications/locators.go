package notifications

import "github.com/tapgate/tapgate/plugins/appkit"

const systemUI = "com.android.systemui"

var (
	known appkit.Catalog

	_ = known.Command("the notifications, with their text", "AOSP; recorded", "dumpsys notification --noredact")
	_ = known.Command("the shade", "AOSP", "cmd statusbar expand-notifications")

	shade = appkit.List{
		Row:    known.Text("a notification", "AOSP, 2025; recorded on vivo and Huawei", "id=expandableNotificationRow", "id=status_bar_notification_row_layout"),
		Fields: []appkit.Locator{known.Text("its title", "AOSP, 2025; recorded on vivo and Huawei", "id=android:id/title", "id=tv_ntf_title")},
	}
	expand     = known.Text("its expand button", "recorded on vivo and Huawei", "id=android:id/expand_button", "id=btn_expand_touch_area")
	replyField = known.Text("its reply field", "AOSP, 2025", "id=remote_input_text")
)
