package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	systemServerPID = 1312
	logLevels       = "VDIWEFS"
	keptEvents      = 5000
)

type logEntry struct {
	at        time.Time
	level     byte
	tag, text string
}

// feed is a ring of events that commands can follow.
type feed[T any] struct {
	events  []T
	dropped int
}

func (f *feed[T]) add(p *Phone, event T) {
	f.events = append(f.events, event)
	if len(f.events) > keptEvents {
		f.events, f.dropped = f.events[1:], f.dropped+1
	}
	close(p.news)
	p.news = make(chan struct{})
}

func (f *feed[T]) end() int { return f.dropped + len(f.events) }

// follow hands show the events from a position on, as they come, while it returns true.
func (f *feed[T]) follow(p *Phone, c *call, from int, show func([]T) bool) int {
	for {
		var events []T
		var news <-chan struct{}
		p.with(func() { events, from, news = slices.Clone(f.events[max(from-f.dropped, 0):]), f.end(), p.news })
		if !show(events) {
			return 0
		}
		select {
		case <-news:
		case <-c.Done():
			return c.Killed()
		}
	}
}

// Log adds an entry to logcat. The level is one of V, D, I, W, E and F.
func (p *Phone) Log(level byte, tag, text string) { p.with(func() { p.logf(level, tag, "%s", text) }) }

func (p *Phone) logf(level byte, tag, format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		p.log.add(p, logEntry{p.opts.Now().UTC(), level, tag, line})
	}
}

func runLog(p *Phone, c *call) int {
	level, tag := strings.ToUpper(cmp.Or(c.Option("-p"), "i")), cmp.Or(c.Option("-t"), "log")
	p.logf(level[0], tag, "%s", strings.Join(c.Args, " "))
	return 0
}

const logTime = "01-02 15:04:05.000"

func runLogcat(p *Phone, c *call) int {
	if c.Flag("-c") {
		p.with(func() { p.log = feed[logEntry]{dropped: p.log.end()} })
		return 0
	}
	for c.Option("-b") != "" { // every entry is in main
	}
	epoch, pid, last := c.Option("-v") == "epoch", c.Option("--pid"), c.Option("-t")
	once := c.Flag("-d") || last != ""
	last = cmp.Or(last, c.Option("-T"))
	passes := logFilter(c)
	from := 0
	if count, err := strconv.Atoi(last); err == nil {
		from, last = read(p, p.log.end)-max(count, 0), ""
	}
	c.Say("--------- beginning of main")
	return p.log.follow(p, c, from, func(entries []logEntry) bool {
		for _, e := range entries {
			stamp := fmt.Sprintf("%d.%03d", e.at.Unix(), e.at.UnixMilli()%1000)
			recent := pick(strings.Contains(last, "-"), e.at.Format(logTime), stamp) >= last
			if recent && passes(e) && (pid == "" || pid == strconv.Itoa(systemServerPID)) {
				c.Say("%s %5d %5[2]d %c %-8s: %s", pick(epoch, stamp, e.at.Format(logTime)), systemServerPID, e.level, e.tag, e.text)
			}
		}
		return !once
	})
}

// logFilter reads arguments such as TAG:W and *:S.
func logFilter(c *call) func(logEntry) bool {
	least := map[string]string{"*": pick(c.Flag("-s"), "S", "V")}
	for _, spec := range strings.Fields(strings.Join(c.Args, " ")) {
		tag, level, _ := strings.Cut(spec, ":")
		least[tag] = strings.ToUpper(cmp.Or(level, "V"))
	}
	return func(e logEntry) bool {
		return strings.IndexByte(logLevels, e.level) >= strings.Index(logLevels, cmp.Or(least[e.tag], least["*"]))
	}
}
