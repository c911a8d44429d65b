package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
)

// fields yields the fields of an input struct under their JSON names.
func fields(in reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for _, f := range reflect.VisibleFields(in.Type()) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if name != "" && name != "-" && !yield(name, in.FieldByIndex(f.Index)) {
				return
			}
		}
	}
}

// target writes the path and query that carry in.
func (e *endpoint) target(in any) (string, error) {
	path, query := e.path, url.Values{}
	for name, field := range fields(reflect.ValueOf(in).Elem()) {
		switch {
		case e.inPath(name):
			if strings.Trim(field.String(), ".") == "" {
				return "", core.Errorf(core.NotFound, "nothing has the %s %q", name, field.String())
			}
			path = strings.Replace(path, "{"+name+"}", url.PathEscape(field.String()), 1)
		case e.hasBody() || field.IsZero():
		case field.Kind() == reflect.Slice:
			for _, item := range field.Seq2() {
				query.Add(name, formatScalar(item))
			}
		default:
			query.Set(name, formatScalar(field))
		}
	}
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return path, nil
}

func formatScalar(v reflect.Value) string {
	if t, ok := v.Interface().(time.Time); ok {
		return t.Format(time.RFC3339Nano)
	}
	if v.CanInt() {
		return fmt.Sprint(v.Int()) // a Duration would print its unit
	}
	return fmt.Sprint(v)
}

// bind fills in from a request. A name that the route does not know is
// refused, so that a misspelt filter or revision is not silently ignored.
func (e *endpoint) bind(r *http.Request, in any) error {
	if err := decodeBody(r.Body, in); err != nil {
		return err
	}
	query := r.URL.Query()
	for name, field := range fields(reflect.ValueOf(in).Elem()) {
		if e.inPath(name) {
			field.SetString(r.PathValue(name))
		} else if !e.hasBody() {
			if err := parseValues(field, query[name]); err != nil {
				return core.Errorf(core.Invalid, "query parameter %s: %v", name, err)
			}
			query.Del(name)
		}
	}
	for name := range query {
		return core.Errorf(core.Invalid, "%s takes no query parameter %q; see %s", e.Name, name, openAPIPath)
	}
	return nil
}

// decodeBody reads to the end, after which net/http notices a client that leaves.
func decodeBody(body io.Reader, in any) error {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(in)
	if err == nil {
		if _, err = decoder.Token(); err == nil {
			err = errors.New("more follows the JSON object")
		}
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	if !errors.Is(err, io.EOF) {
		return core.Errorf(core.Invalid, "the request's body: %v", err)
	}
	return nil
}

func parseValues(field reflect.Value, values []string) error {
	for _, value := range values {
		into := field
		if field.Kind() == reflect.Slice {
			field.Set(reflect.Append(field, reflect.Zero(field.Type().Elem())))
			into = field.Index(field.Len() - 1)
		}
		if into.Kind() == reflect.String {
			into.SetString(value)
		} else if t, ok := into.Addr().Interface().(*time.Time); ok {
			if t.UnmarshalText([]byte(value)) != nil {
				return fmt.Errorf("%q is not a time such as 2026-03-14T09:30:00Z", value)
			}
		} else if err := json.Unmarshal([]byte(value), into.Addr().Interface()); err != nil {
			return fmt.Errorf("%q is not a valid %s", value, into.Kind())
		}
	}
	return nil
}
