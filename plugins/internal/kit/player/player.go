// Package player drives an app through its media session.
package player

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
)

const playing = "playing"

// Track is what an app's player holds.
type Track struct {
	// Description is the title, artist and album, with commas between them.
	Description string `json:"description,omitempty"`
	// State is that of [adb.MediaSession].
	State string `json:"state"`

	hasKeys bool // media keys go to the player that was used last
}

// Title is the description up to its first comma: all of the title, or its start.
func (t Track) Title() string {
	title, _, _ := strings.Cut(t.Description, ", ")
	return title
}

// Actions records that a plugin rests on the media session, and returns the
// actions that need nothing else: pause and now_playing.
func Actions(c *appkit.Catalog) []appkit.Action {
	c.Command("the player's state and keys", "AOSP", "dumpsys media_session", "cmd media_session dispatch")
	return []appkit.Action{
		appkit.Act("pause", "Pause what is playing.", func(s *appkit.Session, _ appkit.None) (appkit.Plan, error) {
			return appkit.Plan{Summary: "Pause " + s.Title(), Run: func() (core.Result, error) { return appkit.Report(pause(s)) }}, nil
		}).Headless().Keywords("stop"),
		appkit.Read("now_playing", "Say what the player holds, and whether it plays.", func(s *appkit.Session, _ appkit.None) (appkit.Plan, error) {
			return appkit.Plan{Summary: "See what " + s.Title() + " is playing", Run: func() (core.Result, error) { return appkit.Report(track(s)) }}, nil
		}).Keywords("current"),
	}
}

func track(s *appkit.Session) Track {
	sessions, err := s.Device().MediaSessions(s.Context())
	s.Fail(err)
	i := slices.IndexFunc(sessions, func(m adb.MediaSession) bool { return m.App == s.Package() })
	if i < 0 {
		return Track{State: "none"}
	}
	return Track{strings.ReplaceAll(sessions[i].Description, ", null", ""), sessions[i].State, i == 0}
}

// Loaded returns what the player holds. Nothing is a failure.
func Loaded(s *appkit.Session) Track {
	t := track(s)
	if t.Description == "" || t.Description == "null" {
		s.Fail(core.Errorf(core.NotFound, "%s has nothing in its player; play something first", s.Title()))
	}
	return t
}

func awaitTrack(s *appkit.Session, failure string, ok func(Track) bool) (t Track) {
	s.Fail(s.Poll(func() error {
		if t = track(s); !ok(t) {
			return fmt.Errorf("%s %s; look at the screen", s.Title(), failure)
		}
		return nil
	}))
	return t
}

func pressMedia(s *appkit.Session, key adb.MediaKey) {
	if !Loaded(s).hasKeys {
		s.Fail(errors.New("another app's player was used last, and would take the key; play something in " + s.Title() + " first"))
	}
	s.Exec(func(ctx context.Context) error { return s.Device().PressMedia(ctx, key) })
}

func pause(s *appkit.Session) Track {
	if t := track(s); t.State != playing && t.State != "buffering" {
		return t
	}
	pressMedia(s, adb.MediaPause)
	return awaitTrack(s, "has not paused", func(t Track) bool { return t.State != playing })
}

// Play silences the player, runs start, and waits until it plays again. With a
// nil start, it resumes what it holds.
func Play(s *appkit.Session, start func()) Track {
	if start == nil {
		pressMedia(s, adb.MediaPlay)
	} else {
		pause(s)
		start()
	}
	return awaitTrack(s, "has not started to play", func(t Track) bool { return t.State == playing })
}

// Skip moves on to the next track.
func Skip(s *appkit.Session) Track {
	before := Loaded(s)
	pressMedia(s, adb.MediaNext)
	return awaitTrack(s, "is still on the same track", func(t Track) bool { return t.Description != before.Description })
}

// Paused runs steps with the player at rest, since a moving screen cannot be read.
func Paused(s *appkit.Session, steps func() (core.Result, error)) (core.Result, error) {
	if track(s).State == playing {
		pause(s)
		defer s.Restore(func(ctx context.Context) error { return s.Device().PressMedia(ctx, adb.MediaPlay) })
	}
	return steps()
}
