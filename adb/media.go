package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// MediaKey is a button of a media player.
type MediaKey string

// The media keys.
const (
	MediaPlay      MediaKey = "play"
	MediaPause     MediaKey = "pause"
	MediaPlayPause MediaKey = "play-pause"
	MediaNext      MediaKey = "next"
	MediaPrevious  MediaKey = "previous"
	MediaStop      MediaKey = "stop"
)

var mediaKeys = []MediaKey{MediaPlay, MediaPause, MediaPlayPause, MediaNext, MediaPrevious, MediaStop}

// PressMedia sends a key to the app that played last. It is an Act.
func (d *Device) PressMedia(ctx context.Context, key MediaKey) error {
	if err := oneOf("media key", key, mediaKeys); err != nil {
		return err
	}
	return d.do(ctx, acts("Press the media key %s", key), func(ctx context.Context) error {
		_, err := d.media(ctx, true, "dispatch", string(key))
		return err
	})
}

// media runs the media command, which was a program of its own before Android 11.
func (d *Device) media(ctx context.Context, changes bool, args ...string) (string, error) {
	out, err := d.checked(ctx, job{line: "cmd media_session " + command(args...), changes: changes})
	if errors.Is(err, ErrUnsupported) {
		return d.checked(ctx, job{line: "media " + command(args...), changes: changes})
	}
	return out, err
}

// MediaSession is what one app plays.
type MediaSession struct {
	App    string `json:"app"`
	Active bool   `json:"active"`
	// State is "playing", "paused", "stopped", "buffering", "error" or "none".
	State string `json:"state"`
	// Position is as of the app's last report, not of now.
	Position time.Duration `json:"position"`
	// Description is the title, artist and album. Android joins them with commas,
	// which each may also hold.
	Description string `json:"description"`
}

// MediaSessions lists the apps that have a player, the most recent first.
func (d *Device) MediaSessions(ctx context.Context) ([]MediaSession, error) {
	return get(ctx, d, reads("Read what is playing"), func(ctx context.Context) ([]MediaSession, error) {
		dump, err := d.ask(ctx, "dumpsys", "media_session")
		return parseMediaSessions(dump), err
	})
}

var (
	playback       = regexp.MustCompile(`^state=PlaybackState \{state=(?:[A-Z_]+\()?(\d+)\)?, position=(-?\d+)`)
	playbackStates = map[string]string{"1": "stopped", "2": "paused", "3": "playing", "6": "buffering", "7": "error"}
)

func parseMediaSessions(dump string) []MediaSession {
	sessions := []MediaSession{}
	_, stack, _ := strings.Cut(dump, "Sessions Stack") // the session for phone calls comes before it
	for line := range lines(stack) {
		if app, ok := strings.CutPrefix(line, "package="); ok {
			sessions = append(sessions, MediaSession{App: app, State: "none"})
		}
		if len(sessions) == 0 {
			continue
		}
		s := &sessions[len(sessions)-1]
		s.Active = s.Active || line == "active=true"
		if match := playback.FindStringSubmatch(line); match != nil {
			s.State = cmp.Or(playbackStates[match[1]], "none")
			s.Position = time.Duration(max(0, number(match[2]))) * time.Millisecond
		}
		if _, text, ok := strings.Cut(line, "description="); ok && strings.HasPrefix(line, "metadata:") {
			known := slices.DeleteFunc(strings.Split(text, ", "), func(part string) bool { return part == "null" })
			s.Description = strings.Join(known, ", ")
		}
	}
	return sessions
}

// Volume is a stream's level and its range.
type Volume struct {
	Level int `json:"level"`
	Min   int `json:"min"`
	Max   int `json:"max"`
}

var (
	audioStreams = map[string]string{"call": "0", "system": "1", "ring": "2", "music": "3", "alarm": "4", "notification": "5"}
	volumeLine   = regexp.MustCompile(`volume is (\d+) in range \[(\d+)\.\.(\d+)\]`)
)

func checkStream(stream string) error {
	return oneOf("stream", stream, slices.Sorted(maps.Keys(audioStreams)))
}

// Volume reads the stream "music", "ring", "alarm", "notification", "call" or "system".
func (d *Device) Volume(ctx context.Context, stream string) (Volume, error) {
	if err := checkStream(stream); err != nil {
		return Volume{}, err
	}
	return get(ctx, d, reads("Read the %s volume", stream), func(ctx context.Context) (Volume, error) {
		return d.volume(ctx, stream)
	})
}

func (d *Device) volume(ctx context.Context, stream string) (Volume, error) {
	out, err := d.media(ctx, false, "volume", "--stream", audioStreams[stream], "--get")
	if err != nil {
		return Volume{}, err
	}
	match := volumeLine.FindStringSubmatch(out)
	if match == nil {
		return Volume{}, unexpectedOutput("media volume", out)
	}
	return Volume{number(match[1]), number(match[2]), number(match[3])}, nil
}

// SetVolume sets a stream's level, and reads it back.
func (d *Device) SetVolume(ctx context.Context, stream string, level int) error {
	if err := checkStream(stream); err != nil {
		return err
	}
	return d.do(ctx, commits("Set the %s volume to %d", stream, level), func(ctx context.Context) error {
		v, err := d.volume(ctx, stream)
		if err != nil {
			return err
		}
		if level < v.Min || level > v.Max {
			return invalid("the %s volume goes from %d to %d", stream, v.Min, v.Max)
		}
		if _, err := d.media(ctx, true, "volume", "--stream", audioStreams[stream], "--set", strconv.Itoa(level)); err != nil {
			return err
		}
		if v, err = d.volume(ctx, stream); err == nil && v.Level != level {
			err = fmt.Errorf("the %s volume is at %d; Do Not Disturb or a safe-volume limit may hold it", stream, v.Level)
		}
		return cutOff(err)
	})
}
