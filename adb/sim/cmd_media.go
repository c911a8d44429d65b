package sim

import (
	"maps"
	"slices"
	"strconv"
)

// Track is what a media session plays.
type Track struct{ Title, Artist, Album string }

type playback struct {
	app     string
	tracks  []Track
	current int
	playing bool
}

var mediaKeys = map[string]string{
	"MEDIA_PLAY": "play", "MEDIA_PAUSE": "pause", "MEDIA_PLAY_PAUSE": "play-pause", "MEDIA_STOP": "stop", "MEDIA_NEXT": "next", "MEDIA_PREVIOUS": "previous",
}

func (m *playback) track() Track {
	if len(m.tracks) == 0 {
		return Track{}
	}
	return m.tracks[m.current]
}

func (m *playback) press(button string) {
	switch count := len(m.tracks); {
	case count == 0:
	case button == "next" || button == "previous":
		m.current = (m.current + pick(button == "next", 1, count-1)) % count
	default:
		m.playing = button == "play" || button == "play-pause" && !m.playing
	}
}

func (p *Phone) volume() int {
	level, _ := strconv.Atoi(p.settings[musicVolume])
	return level
}

func (p *Phone) setVolume(level int) {
	p.settings[musicVolume] = strconv.Itoa(min(max(level, 0), maxVolume))
}

func runMedia(p *Phone, c *call) int {
	switch verb := c.Shift(); {
	case verb == "dispatch" && slices.Contains(slices.Collect(maps.Values(mediaKeys)), c.Arg(0)):
		p.media.press(c.Arg(0))
	case verb == "dispatch":
		return c.Fail(0, "Error: unknown dispatch code '%s'", c.Arg(0))
	case verb == "volume":
		c.Say("[V] Connecting to AudioService")
		if level, err := strconv.Atoi(c.Option("--set")); err == nil {
			p.setVolume(level)
		}
		p.setVolume(p.volume() + map[string]int{"raise": 1, "lower": -1}[c.Option("--adj")])
		if c.Flag("--get") {
			c.Say("[V] volume is %d in range [0..%d]", p.volume(), maxVolume)
		}
	default:
		return c.Fail(0, "Error: unknown command '%s'", verb)
	}
	return 0
}
