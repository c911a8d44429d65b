package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"reflect"

	"github.com/tapgate/tapgate/core"
)

// maxBody leaves room for a megabyte of parameters, or a large screen to judge.
const maxBody = 8 << 20

// stoppingHeader marks a refusal by a runtime that is shutting down.
const stoppingHeader = "Tapgate-Stopping"

// Identity is what a client says of itself, in headers. A token overrides the
// name and the channel.
type Identity struct {
	Agent      string
	Channel    string
	Connection string
	Serial     string
	// Version, Config, ADB and Plugins (names, with spaces between) are what the
	// client expects of a local runtime. An empty one expects nothing.
	Version, Config, ADB, Plugins string
}

func (id *Identity) headers() map[string]*string {
	return map[string]*string{
		"Tapgate-Agent": &id.Agent, "Tapgate-Channel": &id.Channel, "Tapgate-Connection": &id.Connection,
		"Tapgate-Serial": &id.Serial, "Tapgate-Version": &id.Version, "Tapgate-Config": &id.Config, "Tapgate-Adb": &id.ADB,
		"Tapgate-Plugins": &id.Plugins,
	}
}

func (id Identity) write(h http.Header) {
	for name, value := range id.headers() {
		if *value != "" {
			h.Set(name, url.PathEscape(*value))
		}
	}
}

func readIdentity(h http.Header) (id Identity, err error) {
	for name, value := range id.headers() {
		if *value, err = url.PathUnescape(h.Get(name)); err != nil {
			return id, core.Errorf(core.Invalid, "header %s: %v", name, err)
		}
	}
	return id, nil
}

// internal is the code of an error that is no refusal.
const internal core.Code = "internal"

var statusOfCode = map[core.Code]int{
	core.Invalid:     http.StatusBadRequest,
	core.NotFound:    http.StatusNotFound,
	core.Conflict:    http.StatusConflict,
	core.Forbidden:   http.StatusForbidden,
	core.Limited:     http.StatusTooManyRequests,
	core.Unavailable: http.StatusServiceUnavailable,
	internal:         http.StatusInternalServerError,
}

// statusClientLeft is, as in nginx, only for the log and the metrics: nobody is there to read it.
const statusClientLeft = 499

// httpError is a refusal with a more exact status than its code's.
type httpError struct {
	error
	status int
}

func (e httpError) Unwrap() error { return e.error }

var errTooLarge = httpError{
	core.Errorf(core.Limited, "the request is larger than %d MB; send less at once", maxBody>>20),
	http.StatusRequestEntityTooLarge,
}

// refusalOf keeps an error's whole message, and the code of the refusal inside it.
func refusalOf(err error) *core.Error {
	code, _ := errors.AsType[core.Code](err)
	if statusOfCode[code] == 0 {
		code = internal
	}
	return &core.Error{Code: code, Message: err.Error()}
}

func (s *Server) refuse(w http.ResponseWriter, err error) {
	refusal := refusalOf(err)
	status := statusOfCode[refusal.Code]
	if exact, ok := errors.AsType[httpError](err); ok {
		status = exact.status
	} else if errors.Is(err, context.Canceled) {
		status = statusClientLeft
	}
	if s.stopping.Load() {
		w.Header().Set(stoppingHeader, "true")
	}
	reply(w, status, refusal)
}

func reply(w http.ResponseWriter, status int, body any) {
	if v := reflect.ValueOf(body); v.Kind() == reflect.Slice && v.IsNil() {
		body = []none{}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = encode(w, body) // a client that has left needs no answer
}

// encode writes one line of JSON, and leaves the bytes of parameters as they are.
func encode(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
