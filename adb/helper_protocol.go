package adb

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/tapgate/tapgate/adb/internal/wire"
	"github.com/tapgate/tapgate/adb/screen"
)

// The helper speaks WebDriver over HTTP. Its ports are fixed: it reads them
// from an environment that the shell cannot set.
const (
	helperPort = 6790
	filmPort   = 7810

	helperTimeout = 10 * time.Second
	// keyboardSource is Android's SOURCE_KEYBOARD. Given a source, the helper
	// reports a key that the phone refused; without one it says nothing.
	keyboardSource = 0x101
)

// errHelperGone says that a request did not reach the helper, so another way may be tried.
var errHelperGone = errors.New("the helper does not answer")

type object = map[string]any

// helperSettings replace the helper's defaults.
var helperSettings = object{
	"waitForIdleTimeout": 0, "actionAcknowledgmentTimeout": 0, "trackScrollEvents": false,
	"enableMultiWindows": true, "snapshotMaxDepth": 200,
	// Its toast listener would put other apps' messages in the tree.
	"enableNotificationListener": false,
	// It would keep the screen on, and so unlocked, for a day.
	"wakeLockTimeout":    0,
	"mjpegScalingFactor": 100, "mjpegServerScreenshotQuality": 80, "mjpegServerFramerate": 30,
}

// open waits for the helper to listen, and begins a session.
func (s *helperSession) open(ctx context.Context) error {
	for errors.Is(s.request(ctx, http.MethodGet, "/status", nil, nil), errHelperGone) {
		if err := pause(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
	var session struct {
		ID string `json:"sessionId"`
	}
	capabilities := object{"capabilities": object{"alwaysMatch": object{}, "firstMatch": []object{{}}}}
	if err := s.request(ctx, http.MethodPost, "/session", capabilities, &session); err != nil {
		return err
	}
	s.id = session.ID
	return s.request(ctx, http.MethodPost, s.path("/appium/settings"), object{"settings": helperSettings}, nil)
}

func (s *helperSession) path(command string) string { return "/session/" + s.id + command }

// dial connects to a port of the phone's loopback until ctx ends.
func (s *helperSession) dial(ctx context.Context, port int) (*wire.Conn, error) {
	conn, err := s.d.open(ctx, "tcp:"+strconv.Itoa(port))
	if err != nil {
		return nil, fmt.Errorf("%w: %v", errHelperGone, err) //nolint:errorlint // nothing was sent, so it is no broken link
	}
	return conn, nil
}

// request uses a connection of its own, so that it is never in doubt whether it was sent.
func (s *helperSession) request(ctx context.Context, method, path string, body, value any) error {
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // it holds only texts and numbers
	}
	req, err := http.NewRequest(method, "http://localhost"+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	req.Close = true
	req.Header.Set("Content-Type", "application/json; charset=utf-8")
	conn, err := s.dial(ctx, helperPort)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := req.Write(conn); err != nil {
		return broken(ctx, err)
	}
	resp, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, 2*screen.MaxDumpBytes)), req)
	if err != nil {
		return broken(ctx, err)
	}
	defer resp.Body.Close()
	var failure struct{ Error, Message string }
	if resp.StatusCode != http.StatusOK {
		value = &failure
	}
	if err := json.NewDecoder(resp.Body).Decode(&struct{ Value any }{value}); err != nil {
		return broken(ctx, err)
	}
	switch {
	case resp.StatusCode == http.StatusOK:
		return nil
	case failure.Error == "invalid session id":
		return fmt.Errorf("%w: another program has taken it over", errHelperGone)
	}
	return fmt.Errorf("the helper answered %s", excerpt(failure.Error)) // its message can repeat typed text
}

func (s *helperSession) readTree(ctx context.Context) (*screen.Tree, error) {
	ctx, cancel := withTimeout(ctx, helperTimeout)
	defer cancel()
	var source string
	if err := s.request(ctx, http.MethodGet, s.path("/source"), nil, &source); err != nil {
		return nil, err
	}
	tree, err := screen.Parse([]byte(source))
	if err == nil {
		if tree = tree.WithoutChrome(); len(tree.Roots) > 0 {
			return tree, nil
		}
	} else if !errors.Is(err, screen.ErrEmpty) {
		return nil, err
	}
	return nil, ErrNoWindow
}

// send makes one input. Unless the error is [errHelperGone], it may have been made.
func (s *helperSession) send(ctx context.Context, command string, body object, lasts time.Duration) error {
	ctx, cancel := withTimeout(ctx, helperTimeout+lasts)
	defer cancel()
	if err := s.d.beforeChange(ctx); err != nil {
		return err
	}
	err := s.request(ctx, http.MethodPost, s.path(command), body, nil)
	if errors.Is(err, errHelperGone) {
		return err
	}
	return cutOff(err)
}

func (s *helperSession) swipe(ctx context.Context, from, to screen.Point, duration time.Duration) error {
	move := func(p screen.Point, d time.Duration) object {
		return object{"type": "pointerMove", "x": p.X, "y": p.Y, "duration": d.Milliseconds()}
	}
	held := move(to, duration)
	if from == to {
		held = object{"type": "pause", "duration": duration.Milliseconds()}
	}
	finger := object{"type": "pointer", "id": "finger", "parameters": object{"pointerType": "touch"}, "actions": []object{
		move(from, 0), {"type": "pointerDown", "button": 0}, held, {"type": "pointerUp", "button": 0},
	}}
	return s.send(ctx, "/actions", object{"actions": []object{finger}}, duration)
}

func (s *helperSession) press(ctx context.Context, key Keycode) error {
	return s.send(ctx, "/appium/device/press_keycode", object{"keycode": int(key), "source": keyboardSource}, 0)
}

// setText adds text to the end of the focused field, or replaces all that it holds.
func (s *helperSession) setText(ctx context.Context, text string, replace bool) error {
	return s.send(ctx, "/keys", object{"text": text, "replace": replace}, 0)
}
