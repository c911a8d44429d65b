package instagram

import (
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/social"
)

type post struct {
	User    string `json:"user"`
	Caption string `json:"caption,omitempty"`
}

var (
	posted = kit.Pattern(`^\S+ posted `)
	handle = kit.Pattern(`\w[\w.]*`)
)

// postOf drops what follows the author's name, and its repetition before the caption.
func postOf(row appkit.Item) post {
	byline := row.Fields[1]
	if byline == "" {
		byline = kit.English(row.Screen(), row.Text, posted())
	}
	user := handle().FindString(byline)
	return post{user, strings.TrimPrefix(row.Fields[0], user+" ")}
}

func feed(s *appkit.Session, p appkit.Page) (appkit.Plan, error) {
	return appkit.Plan{Summary: "Read the feed on Instagram", Run: func() (core.Result, error) {
		s.Home(feedTab)
		s.Tap(feedTab)
		return appkit.Listing("Posts", kit.Map(s.Rows(posts, p.Limit), postOf))
	}}, nil
}

type wanted struct{ social.Target }

var shortcode = kit.Pattern(`^[\w-]{5,}$`)

func want(p social.Post) (wanted, error) {
	code := p.Link
	if path, _, ok := kit.LinkTo(p.Link, host); ok && len(path) > 1 && path[len(path)-2] == "p" {
		code = path[len(path)-1]
	}
	target, err := p.Target("Instagram", shortcode().FindString(code), host)
	return wanted{target}, err
}

func (w wanted) is(row appkit.Item) bool {
	return kit.SameName(postOf(row).User, w.User) && kit.Contains(postOf(row).Caption, w.Words)
}

// reach brings the post on the screen, and returns a finder of one of its buttons.
func (w wanted) reach(s *appkit.Session, button appkit.Locator) func() (*screen.Node, error) {
	list := posts
	if w.ID != "" {
		s.Home(searchTab) // no post shows there, so none can be taken for this one while it loads
		s.Tap(searchTab)
		s.Await(appkit.Gone(posts.Row))
		s.Open(postLink.With(w.ID))
	} else {
		s.Home(feedTab)
		if tab, _ := s.Find(feedTab); !social.IsOn(s, tab) { // a tap on the current tab would load other posts
			s.Tap(feedTab)
		}
		list.Upwards = true // what feed has listed lies above
	}
	s.Seek(list, w.Label, w.is, button)
	return social.Within(s, posts, w.Label, w.is, button)
}

func like(s *appkit.Session, p social.Post) (appkit.Plan, error) {
	w, err := want(p)
	return social.Reaching(appkit.Plan{Summary: "Like " + w.Label, Run: func() (core.Result, error) {
		return social.Turned(social.TurnOn(s, w.reach(s, likeButton), "Liked"), "Liked", w.Label)
	}}, "user", w.User), err
}

type commentParams struct {
	social.Post
	Text string `json:"text" jsonschema:"the comment, on one line" range:"1 2200"`
}

func comment(s *appkit.Session, p commentParams) (appkit.Plan, error) {
	text := appkit.Tidy(p.Text)
	s.Fail(kit.Typable(s, text))
	w, err := want(p.Post)
	what := fmt.Sprintf("%s under %s", appkit.Quote(text), w.Label)
	return social.Reaching(appkit.Plan{Summary: "Comment " + what, Run: func() (core.Result, error) {
		button, err := w.reach(s, commentButton)()
		s.Fail(err)
		s.TapNode(button)
		social.Publish(s, commentField, postButton, text)
		return appkit.Say("Commented %s.", what)
	}}, "user", w.User), err
}
