package sim

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"image"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

// appiumServer answers the commands for tree, picture, touch, keys and text.
type appiumServer struct {
	*automation
	life context.Context

	mu       sync.Mutex
	session  string
	settings map[string]any
	frames   frameCache
}

func appiumDefaults() map[string]any {
	return map[string]any{
		"waitForIdleTimeout": 10000.0, "enableMultiWindows": false, "wakeLockTimeout": 86400000.0,
		"mjpegScalingFactor": 50.0, "mjpegServerScreenshotQuality": 50.0, "mjpegServerFramerate": 10.0,
	}
}

func setting[T any](s *appiumServer, name string) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	value, _ := s.settings[name].(T)
	return value
}

// living ends a stream when the server dies.
func (s *appiumServer) living(serve service) service {
	return func(ctx context.Context, stream io.ReadWriter) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.life, cancel)()
		go func() {
			defer cancel()
			serve(ctx, linked{stream, ctx, s.life})
		}()
		<-ctx.Done()
	}
}

// webDriverError is an answer other than 200.
type webDriverError struct {
	status  int
	Name    string `json:"error"`
	Message string `json:"message"`
	Trace   string `json:"stacktrace"`
}

func refusal(status int, name, format string, args ...any) webDriverError {
	return webDriverError{status: status, Name: name, Message: fmt.Sprintf(format, args...)}
}

func (s *appiumServer) serveCommands(ctx context.Context, stream io.ReadWriter) {
	const maxBody = 65536
	for in := bufio.NewReader(stream); ; {
		req, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		resp := http.Response{StatusCode: http.StatusRequestEntityTooLarge, ProtoMajor: 1, ProtoMinor: 1, Close: true}
		if body, _ := io.ReadAll(io.LimitReader(req.Body, maxBody+1)); len(body) <= maxBody {
			value := s.answer(ctx, req.Method, strings.TrimPrefix(req.URL.Path, "/wd/hub"), body)
			failure, failed := value.(webDriverError)
			encoded, _ := json.Marshal(map[string]any{"sessionId": s.sessionID(), "value": value})
			resp.StatusCode, resp.Close = pick(failed, failure.status, http.StatusOK), req.Close
			resp.Header = http.Header{"Content-Type": {"application/json"}}
			resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(encoded)), int64(len(encoded))
		}
		if resp.Write(stream) != nil || resp.Close {
			return
		}
	}
}

func (s *appiumServer) sessionID() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}

type appiumCommand struct {
	Capabilities map[string]any
	Settings     map[string]any
	Keycode      *int
	Source       *int
	Text         *string
	Replace      bool
	Actions      []struct {
		ID, Type string
		Actions  []pointerAction
	}
}

type pointerAction struct {
	Type           string
	X, Y, Duration float64
}

func (s *appiumServer) answer(ctx context.Context, method, path string, body []byte) any {
	var c appiumCommand
	if method == http.MethodPost && json.Unmarshal(body, &c) != nil {
		return refusal(http.StatusBadRequest, "invalid argument", "the body is not JSON")
	}
	if rest, inSession := strings.CutPrefix(path, "/session/"); inSession {
		id, command, _ := strings.Cut(rest, "/")
		if id == "" || id != s.sessionID() {
			return refusal(http.StatusNotFound, "invalid session id", "The session identified by %s is not known", id)
		}
		path = command
	}
	switch route := method + " " + path; {
	case route == "GET /status":
		return map[string]any{"ready": true, "message": "UiAutomator2 Server is ready to accept commands", "build": map[string]any{"version": appiumVersion, "versionCode": 278}}
	case route == "POST /session" && c.Capabilities != nil:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.session, s.settings = rand.Text(), appiumDefaults()
		return map[string]any{"sessionId": s.session, "capabilities": c.Capabilities}
	case route == "POST appium/settings" && c.Settings != nil:
		s.mu.Lock()
		defer s.mu.Unlock()
		maps.Copy(s.settings, c.Settings)
		return nil
	case route == "GET appium/settings":
		s.mu.Lock()
		defer s.mu.Unlock()
		return maps.Clone(s.settings)
	case route == "GET source":
		if wait := time.Duration(setting[float64](s, "waitForIdleTimeout")) * time.Millisecond; read(s.phone, s.phone.restless) {
			shell.Sleep(ctx, wait)
		}
		return pageSource(s.Tree(ctx, setting[bool](s, "enableMultiWindows")), read(s.phone, s.phone.size), read(s.phone, s.phone.currentRotation))
	case route == "POST actions" && len(c.Actions) == 1 && c.Actions[0].ID != "" && c.Actions[0].Type == "pointer":
		return s.perform(ctx, c.Actions[0].Actions)
	case route == "POST appium/device/press_keycode" && c.Keycode != nil:
		if err := s.Inject(ctx, Input{Kind: Key, Key: strconv.Itoa(*c.Keycode)}); err != nil && c.Source != nil {
			return refusal(http.StatusBadRequest, "invalid element state", "Cannot generate key press event for key code %d", *c.Keycode)
		}
		return nil
	case route == "POST keys" && c.Text != nil:
		return s.sendKeys(ctx, *c.Text, c.Replace)
	}
	return refusal(http.StatusNotFound, "unknown command", "the simulator does not serve %s %s with that body", method, path)
}

func (s *appiumServer) perform(ctx context.Context, actions []pointerAction) any {
	var at, from image.Point
	var held time.Duration
	for _, a := range actions {
		held += time.Duration(a.Duration) * time.Millisecond
		switch a.Type {
		case "pointerMove":
			at = image.Pt(int(a.X), int(a.Y))
		case "pointerDown":
			from, held = at, 0
		case "pointerUp":
			if s.Inject(ctx, Input{Kind: Swipe, X: from.X, Y: from.Y, ToX: at.X, ToY: at.Y, Duration: held}) != nil {
				return refusal(http.StatusBadRequest, "invalid element state", "Unable to perform W3C actions. Check the logcat output for possible error reports")
			}
		}
	}
	return nil
}

// sendKeys sets the focused field's whole text. To add to it, the server reads
// it first, and so reads bullets from a password field.
func (s *appiumServer) sendKeys(ctx context.Context, text string, replace bool) (answer any) {
	p := s.phone
	shell.Sleep(ctx, p.opts.Timing.HelperInput)
	text, enter := strings.CutSuffix(text, `\n`)
	answer = refusal(http.StatusNotFound, "no such element", "An element could not be located on the page using the given search parameters")
	p.with(func() {
		l := p.scene().active()
		for n := range l.All() {
			if n.Value == nil || n.Value != l.act.focus {
				continue
			}
			whole := pick(replace || *n.Value == "", "", n.Shown()) + text
			p.logf('D', "appium", "Sending text to element: %s", whole)
			record(p, &p.inputs, p.onInput, Input{Kind: Text, Text: text, App: p.top().app.Package})
			*n.Value, l.act.afterCursor, answer = whole, 0, nil
		}
		if enter && answer == nil {
			p.receive(Input{Kind: Key, Key: "ENTER"})
		}
	})
	return answer
}
