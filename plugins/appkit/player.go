package appkit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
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

// Player records that a plugin rests on the media session, and returns the
// actions that need nothing else: pause and now_playing.
func (c *Catalog) Player() []Action {
	c.note("the player's state and keys", "AOSP", "dumpsys media_session", "cmd media_session dispatch")
	return []Action{
		Act("pause", "Pause what is playing.", func(s *Session, _ None) (Plan, error) {
			return Plan{Summary: "Pause " + s.app.Title, Run: func() (core.Result, error) { return Report(s.pause()) }}, nil
		}).Headless().Keywords("stop"),
		Read("now_playing", "Say what the player holds, and whether it plays.", func(s *Session, _ None) (Plan, error) {
			return Plan{Summary: "See what " + s.app.Title + " is playing", Run: func() (core.Result, error) { return Report(s.track()) }}, nil
		}).Keywords("current"),
	}
}

func (s *Session) track() Track {
	sessions, err := s.Device().MediaSessions(s.ctx)
	s.Fail(err)
	i := slices.IndexFunc(sessions, func(m adb.MediaSession) bool { return m.App == s.pkg })
	if i < 0 {
		return Track{State: "none"}
	}
	return Track{strings.ReplaceAll(sessions[i].Description, ", null", ""), sessions[i].State, i == 0}
}

// Loaded returns what the player holds. Nothing is a failure.
func (s *Session) Loaded() Track {
	t := s.track()
	if t.Description == "" || t.Description == "null" {
		s.Fail(core.Errorf(core.NotFound, "%s has nothing in its player; play something first", s.app.Title))
	}
	return t
}

func (s *Session) awaitTrack(failure string, ok func(Track) bool) (t Track) {
	s.Fail(s.Poll(func() error {
		if t = s.track(); !ok(t) {
			return fmt.Errorf("%s %s; look at the screen", s.app.Title, failure)
		}
		return nil
	}))
	return t
}

func (s *Session) pressMedia(key adb.MediaKey) {
	if !s.Loaded().hasKeys {
		s.Fail(errors.New("another app's player was used last, and would take the key; play something in " + s.app.Title + " first"))
	}
	s.fresh = false
	s.Fail(s.Device().PressMedia(s.ctx, key))
}

func (s *Session) pause() Track {
	if t := s.track(); t.State != playing && t.State != "buffering" {
		return t
	}
	s.pressMedia(adb.MediaPause)
	return s.awaitTrack("has not paused", func(t Track) bool { return t.State != playing })
}

// Play silences the player, runs start, and waits until it plays again. With a
// nil start, it resumes what it holds.
func (s *Session) Play(start func()) Track {
	if start == nil {
		s.pressMedia(adb.MediaPlay)
	} else {
		s.pause()
		start()
	}
	return s.awaitTrack("has not started to play", func(t Track) bool { return t.State == playing })
}

// Skip moves on to the next track.
func (s *Session) Skip() Track {
	before := s.Loaded()
	s.pressMedia(adb.MediaNext)
	return s.awaitTrack("is still on the same track", func(t Track) bool { return t.Description != before.Description })
}

// Paused runs steps with the player at rest, since a moving screen cannot be read.
func (s *Session) Paused(steps func() (core.Result, error)) (core.Result, error) {
	if s.track().State == playing {
		s.pause()
		defer func() { _ = s.Device().PressMedia(s.call, adb.MediaPlay) }() // the steps' outcome stands without it
	}
	return steps()
}
