package x

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/social"
)

type post struct {
	Name  string `json:"name"`
	User  string `json:"user"`
	Text  string `json:"text"`
	Likes int    `json:"likes"`
}

var (
	// A row describes itself as "City Transit @citytransit Verified.    Night buses are back.          2 hours ago.  3 replies.  12 likes."
	// The wide gaps set its parts off in any language.
	byline      = kit.Pattern(`(?s)^(.*?)\s*@(\w+)(?: Verified[^.]*\.?| [^.]*\.\s{3}|\.)?\s*(.*)$`)
	byGap       = kit.Pattern(`(?s)^(.*)\.\s{3,}(\S.*)$`)
	byAge       = kit.Pattern(`(?s)^(.*)\.\s+\d+ (?:second|minute|hour|day|week|month|year)s? ago\b(.*)$`)
	likes       = kit.Pattern(`^(\d[\d.,\pZ]*) likes?$`)
	wholeNumber = kit.Pattern(`^\d+(?:[.,\pZ]\d{3})*$`)
	noDigit     = kit.Pattern(`\D`)
	statusID    = kit.Pattern(`^\d{1,20}$`)
)

func isPost(row appkit.Item) bool { return byline().MatchString(row.Text) }

func postOf(row appkit.Item) post {
	parts := byline().FindStringSubmatch(row.Text)
	p, footer := post{Name: parts[1], User: parts[2], Text: parts[3]}, parts[3]
	if parts = byGap().FindStringSubmatch(p.Text); parts == nil {
		parts = byAge().FindStringSubmatch(p.Text)
	}
	if parts != nil {
		p.Text, footer = parts[1], parts[2]
	}
	count := wholeNumber().FindString(row.Fields[0])
	for sentence := range strings.SplitSeq(footer+" ", ". ") {
		if parts = likes().FindStringSubmatch(kit.English(row.Screen(), strings.TrimSpace(sentence), likes())); parts != nil {
			count = parts[1]
		}
	}
	p.Likes, _ = strconv.Atoi(noDigit().ReplaceAllString(count, "")) // none is 0
	return p
}

type wanted struct{ social.Target }

func want(p social.Post) (wanted, error) {
	id := p.Link
	if path, _, ok := kit.LinkTo(p.Link, hosts...); ok && len(path) > 2 && path[1] == "status" {
		id = path[2]
	}
	target, err := p.Target("X", statusID().FindString(id), hosts...)
	return wanted{target}, err
}

func (w wanted) is(row appkit.Item) bool {
	return kit.SameName(postOf(row).User, w.User) && kit.Contains(postOf(row).Text, w.Words)
}

// reach brings the post on the screen, with one of its parts.
func (w wanted) reach(s *appkit.Session, part appkit.Locator) appkit.Item {
	if w.ID != "" {
		s.Home(homeBar) // so that the post which was open before is not taken for this one
		s.Open(postLink.With(w.ID))
		s.Await(appkit.Shows(field))
	} else {
		openProfile(s, w.User)
	}
	return s.Seek(posts, w.Label, w.is, part)
}

func like(s *appkit.Session, p social.Post) (appkit.Plan, error) {
	w, err := want(p)
	return social.Reaching(appkit.Plan{Summary: "Like " + w.Label, Warnings: []string{social.MayUndo}, Run: func() (core.Result, error) {
		row := w.reach(s, likeButton)
		heart := social.Within(s, posts, w.Label, w.is, likeButton)
		if node, _ := heart(); s.Err() != nil || social.IsOn(s, node) {
			return social.Turned(false, "Liked", w.Label)
		}
		before := postOf(row).Likes
		s.PressIn(heart, func(s *appkit.Session) error {
			row, err := s.Match(posts, w.Label, w.is)
			switch node, _ := heart(); {
			case err != nil:
				return err
			case social.IsOn(s, node) || postOf(row).Likes == before+1:
				return nil
			case postOf(row).Likes == before-1:
				return fmt.Errorf("%w: the post was liked already, and the tap took the like back; like it once more", core.ErrFailed)
			}
			return errors.New("the count of likes has not risen by one")
		})
		return social.Turned(true, "Liked", w.Label)
	}}, "user", w.User), err
}

type replyParams struct {
	social.Post
	textParams
}

func reply(s *appkit.Session, p replyParams) (appkit.Plan, error) {
	text := appkit.Tidy(p.Text)
	s.Fail(kit.Typable(s, text))
	w, err := want(p.Post)
	toAuthor := appkit.Reads(replyingTo, "@"+w.User, func(words string) bool {
		return slices.Contains(strings.Fields(strings.ToLower(words)), strings.ToLower("@"+w.User))
	})
	what := fmt.Sprintf("%s to %s, in public", appkit.Quote(text), w.Label)
	return social.Reaching(appkit.Plan{Summary: "Reply " + what, Run: func() (core.Result, error) {
		if row := w.reach(s, postText); w.ID == "" && s.Err() == nil {
			node, _ := s.In(row, postText) // reach has found it
			s.TapNode(node)
		}
		social.Publish(s, field, postButton, text, toAuthor)
		return appkit.Say("Replied %s.", what)
	}}, "user", w.User), err
}
