package registry_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func TestRoutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, p := hang(t), plugin("p")
		p.routes = []core.Route{
			{Path: "/item/{id}", Handler: func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprintf(w, "%s[%s]", r.PathValue("id"), r.Header.Get("Authorization"))
			}},
			{Method: "post", Path: "/echo", MaxBody: 5, Handler: func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }},
			{Method: "POST", Path: "/form", Multipart: true, Role: core.Owner, Handler: func(w http.ResponseWriter, r *http.Request) {
				w.WriteHeader(http.StatusCreated)
				fmt.Fprint(w, r.MultipartForm.File["f"][0].Filename)
			}},
			{Path: "/files/", Public: true, Files: fstest.MapFS{"index.html": {Data: []byte("home")}, "a/b.txt": {Data: []byte("bee")}}},
			{Path: "/panic", Handler: func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "half"); panic("boom") }},
			{Path: "/hang", Handler: func(http.ResponseWriter, *http.Request) { stuck() }},
			{Path: "/flood", Handler: func(w http.ResponseWriter, _ *http.Request) {
				for chunk, err := make([]byte, 16<<20), error(nil); err == nil; {
					_, err = w.Write(chunk)
				}
			}},
		}
		b, mux := start(t, "", p), http.NewServeMux()
		var d diary
		for _, route := range b.Routes()[:4] {
			d.add(route.Method, route.Path, route.Role, route.Public)
		}
		d.want(t, "GET /p/item/{id} viewer false, POST /p/echo operator false, POST /p/form owner false, GET /p/files/{file...} viewer true")
		for _, route := range b.Routes() {
			mux.Handle(route.Method+" /prefix"+route.Path, route.Handler)
		}
		const form = "--x\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.txt\"\r\n\r\nhi\r\n--x--\r\n"
		for _, tt := range []struct{ method, path, body, want string }{
			{"GET", "/item/7", "", "200 7[]"},
			{"POST", "/echo", "12345", "200 12345"},
			{"POST", "/echo", "123456", "413 the body is larger than this route's limit of 5 bytes"},
			{"POST", "/form", form, "201 a.txt"},
			{"POST", "/form", "no form", "400 cannot read the body"},
			{"GET", "/files/", "", "200 home"},
			{"GET", "/files/a/b.txt", "", "200 bee"},
			{"GET", "/files/none", "", "404"},
			{"GET", "/panic", "", "500 the plugin p failed"},
			{"GET", "/hang", "", "500 the plugin p failed"},
			{"GET", "/flood", "", "500 the plugin p failed"},
		} {
			w, r := httptest.NewRecorder(), httptest.NewRequest(tt.method, "/prefix/p"+tt.path, strings.NewReader(tt.body))
			r.Header.Set("Authorization", "Bearer token")
			r.Header.Set("Content-Type", "multipart/form-data; boundary=x")
			mux.ServeHTTP(w, r)
			wantText(t, fmt.Sprint(w.Code, " ", w.Body), tt.want)
		}
		if check(t, b.manage(door.Disable, "p")); len(b.Routes()) != 0 {
			t.Error("a disabled plugin still has routes")
		}
	})
}
