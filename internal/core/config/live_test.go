package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/internal/core/config"
)

const guarded = "policy:\n  - {effect: allow, risk: act}\n  - effect: deny\n    app: com.examplebank.app\n"

// editor saves a config file that is being watched, on a fake clock.
type editor struct {
	*config.Live
	t    *testing.T
	path string
}

func editing(t *testing.T, test func(editor)) {
	synctest.Test(t, func(t *testing.T) {
		e := editor{t: t, path: filepath.Join(t.TempDir(), "config.yaml")}
		e.save(guarded)
		var err error
		e.Live, err = config.Watch(e.path)
		check(t, err)
		test(e)
	})
}

func (e editor) save(text string) {
	e.t.Helper()
	check(e.t, os.WriteFile(e.path, []byte(text), 0o600))
	check(e.t, os.Chtimes(e.path, time.Now(), time.Now()))
}

// want checks the rules in force, and that the problem says something or is nil.
func (e editor) want(rules, problem string) {
	e.t.Helper()
	var got []string
	for _, rule := range e.Current().Policy {
		got = append(got, string(rule.Effect)+rule.App)
	}
	equal(e.t, "the rules", strings.ReplaceAll(strings.Join(got, " "), "com.examplebank", ""), rules)
	if err := e.Problem(); (err == nil) != (problem == "") || !strings.Contains(fmt.Sprint(err), problem) {
		e.t.Errorf("the problem = %v, want %q", err, problem)
	}
}

func TestAnEditAppliesToTheNextCall(t *testing.T) {
	editing(t, func(e editor) {
		e.save(strings.Replace(guarded, ".app", ".two", 1)) // of the same size and time
		e.want("allow deny.two", "")
	})
}

func TestABrokenEditKeepsTheOldRules(t *testing.T) {
	editing(t, func(e editor) {
		e.save("policy:\n  - efect: allow\n")
		e.want("allow deny.app", "config.yaml:2:")
		time.Sleep(time.Hour)
		e.want("allow deny.app", "config.yaml:2:")

		e.save("") // caught in the middle of the next save
		e.want("deny.app", "config.yaml:2:")
		e.save("policy: [")
		e.want("allow deny.app", "not valid YAML")

		check(e.t, os.Remove(e.path))
		check(e.t, os.Mkdir(e.path, 0o700))
		e.want("allow deny.app", "cannot read the config")
		check(e.t, os.Remove(e.path))
		e.save("policy: [{effect: ask}]")
		e.want("ask", "")
	})
}

func TestAHalfSavedFileLiftsNoDenial(t *testing.T) {
	for cut := range len(guarded) {
		editing(t, func(e editor) {
			e.save(guarded[:cut])
			time.AfterFunc(200*time.Millisecond, func() { e.save(guarded) })
			if rules := fmt.Sprint(e.Current().Policy); !strings.Contains(rules, "{effect: deny, app: com.examplebank.app}") {
				t.Errorf("after %q the rules are %s", guarded[:cut], rules)
			}
			time.Sleep(time.Second)
			e.want("allow deny.app", "")
		})
	}
}

func TestARemovedFileLiftsNoDenial(t *testing.T) {
	editing(t, func(e editor) {
		e.Keep(filepath.Dir(e.path))
		e.save(strings.Replace(guarded, ".app", ".two", 1))
		e.want("allow deny.two", "")
		check(e.t, os.Remove(e.path))
		e.want("deny.two", "") // an editor may be saving it
		time.Sleep(time.Hour)
		e.want("deny.two", "config.yaml is missing")

		var err error
		e.Live, err = config.Watch(e.path)
		check(e.t, err)
		e.Keep(filepath.Dir(e.path))
		e.want("deny.two", "config.yaml is missing")
		e.save(guarded)
		e.want("allow deny.app", "")
	})
}

func TestAnEmptyFileEndsTheRulesOfARemovedOne(t *testing.T) {
	editing(t, func(e editor) {
		e.Keep(filepath.Dir(e.path))
		for _, change := range []func(){func() { check(e.t, os.Remove(e.path)) }, func() { e.save("") }, func() { check(e.t, os.Remove(e.path)) }} {
			change()
			e.Current()
			time.Sleep(time.Minute)
			e.Current()
		}
		e.want("", "")
		loaded, err := config.Load(e.path)
		check(e.t, err)
		equal(e.t, "rules after a restart", len(loaded.Policy), 0)
	})
}

func TestRunTellsOfEachChangeOnce(t *testing.T) {
	editing(t, func(e editor) {
		told := make(chan struct{}, 10)
		go e.Run(e.t.Context(), func() { told <- struct{}{} })
		for i, text := range []string{guarded, "policy: [", guarded + "commit_words: redeem\n"} {
			e.save(text)
			time.Sleep(time.Minute + 300*time.Millisecond)
			equal(e.t, "changes told", len(told), i)
		}
	})
}

func TestABrokenFileDoesNotStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	check(t, os.WriteFile(path, []byte("policy: deny"), 0o600))
	if _, err := config.Watch(path); !strings.Contains(fmt.Sprint(err), path+":1:") {
		t.Errorf("Watch = %v, want the file and line", err)
	}
}
