// Package pgtest runs a private PostgreSQL on loopback for tests.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// Server is a PostgreSQL that ends with the test that started it.
type Server struct {
	bin, dir, password string
	port               int
	settings           []string
	command            func(program string, args ...string) *exec.Cmd

	mu     sync.Mutex
	exited chan struct{} // nil while it is stopped
}

// Start takes a second or two, so share one server among subtests. Settings
// such as "fsync=on" override those that make it quick.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		found = []string{testenv.Program(t, "initdb")}
	}
	s := &Server{bin: filepath.Dir(found[len(found)-1]), dir: testenv.ShortTempDir(t), password: rand.Text(), port: freePort(t)}
	s.settings = append([]string{"listen_addresses=127.0.0.1", fmt.Sprint("port=", s.port), "unix_socket_directories=", "fsync=off", "shared_buffers=32MB"}, settings...)
	passwordFile := filepath.Join(s.dir, "password")
	if err := os.WriteFile(passwordFile, []byte(s.password), 0o644); err != nil { // in a private folder
		t.Fatal(err)
	}
	s.command = unprivileged(t, s.dir)
	// md5 spares each connection the work of SCRAM.
	s.run(t, "initdb", "-D", "data", "-U", "tapgate", "--pwfile", passwordFile, "--auth=md5", "--encoding=UTF8", "--no-locale", "--no-sync")
	t.Cleanup(func() { s.stop(t, "immediate") })
	s.Resume(t)
	return s
}

func freePort(t testing.TB) int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

// URL returns the location of a new, empty store. It ends in a query, so more options can follow an &.
func (s *Server) URL(t testing.TB) string {
	t.Helper()
	schema := "s" + strings.ToLower(rand.Text())
	Exec(t, s.base(), "CREATE SCHEMA "+schema)
	return s.base() + "&search_path=" + schema
}

func (s *Server) base() string {
	return fmt.Sprintf("postgres://tapgate:%s@127.0.0.1:%d/postgres?sslmode=disable", s.password, s.port)
}

// Exec runs statements at a URL that [Server.URL] gave.
func Exec(t testing.TB, url, statements string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err == nil {
		defer conn.Close(ctx)
		_, err = conn.Exec(ctx, statements)
	}
	if err != nil {
		t.Fatalf("%s: %v", statements, err)
	}
}

// Restart shuts the server down in good order, and starts it again.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Stop(t)
	s.Resume(t)
}

// Crash ends the server without warning, and starts it again.
func (s *Server) Crash(t testing.TB) {
	t.Helper()
	s.stop(t, "immediate")
	s.Resume(t)
}

// Stop shuts the server down until Resume.
func (s *Server) Stop(t testing.TB) {
	t.Helper()
	s.stop(t, "fast")
}

func (s *Server) stop(t testing.TB, mode string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.exited != nil {
		s.run(t, "pg_ctl", "stop", "-D", "data", "-m", mode, "--no-wait")
		<-s.exited
		s.exited = nil
	}
}

// Resume starts a stopped server, and returns once it takes connections.
func (s *Server) Resume(t testing.TB) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	args := []string{"-D", "data"}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	var log strings.Builder
	server := s.command(filepath.Join(s.bin, "postgres"), args...)
	server.Stderr = &log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	for {
		if conn, err := pgx.Connect(context.Background(), s.base()); err == nil {
			s.exited = exited
			_ = conn.Close(context.Background())
			return
		}
		select {
		case <-exited:
			t.Fatalf("PostgreSQL did not start:\n%s", &log)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (s *Server) run(t testing.TB, program string, args ...string) {
	t.Helper()
	if out, err := s.command(filepath.Join(s.bin, program), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
}
