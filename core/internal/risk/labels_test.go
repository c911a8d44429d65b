package risk_test

import (
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/base/apk"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

type translation struct{ label, english, locale, text string }

// TestTranslatedLabels judges real apps' labels, each as a bare button.
func TestTranslatedLabels(t *testing.T) {
	apps := map[string][]translation{}
	for _, row := range table(t, testenv.Corpus(t, "labels", "translations.tsv"))[1:] {
		apps[row[0]] = append(apps[row[0]], translation{strings.Replace(row[1], "act", "navigation", 1), row[2], row[3], row[4]})
	}
	measure := func(t *testing.T, judgeOf func(app string) *risk.Judge, counts func(translation) bool) tally {
		all := tally{}
		for app, labels := range apps {
			judge, own := judgeOf(app), tally{}
			for _, l := range slices.DeleteFunc(slices.Clone(labels), func(l translation) bool { return !counts(l) }) {
				v := judge.Input(tap(500, 500), adb.State{}, page(t, button(html.EscapeString(l.text), "[400,400][700,540]")))
				all.add(t, app+" "+l.locale+" "+l.english, l.label, v)
				own.count(l.label, v)
			}
			t.Logf("%s: %+v", app, own)
		}
		return all
	}
	t.Run("alone", func(t *testing.T) {
		alone := func(string) *risk.Judge { return risk.New(nil, nil) }
		measure(t, alone, func(l translation) bool { return l.label == "commit" || l.locale == "en" }).check(t, 99, 15)
	})
	t.Run("with the APK", func(t *testing.T) {
		informed := func(app string) *risk.Judge { return knowing(built(t, apps[app])) }
		measure(t, informed, func(translation) bool { return true }).check(t, 99, 15)
	})
}

// built has aapt2 make an APK of the labels. The strings' names say nothing.
func built(t *testing.T, labels []translation) *apk.Strings {
	t.Helper()
	aapt2, dir := testenv.Program(t, "aapt2"), t.TempDir()
	const framework = "/usr/share/android-framework-res/framework-res.apk"
	if _, err := os.Stat(framework); err != nil {
		testenv.Missing(t, "android-framework-res")
	}
	folders, numbers, repeats := map[string]string{}, map[string]int{}, map[[2]string]int{}
	add := func(folder, english, text string) {
		repeats[[2]string{folder, english}]++
		name := fmt.Sprint(english, repeats[[2]string{folder, english}])
		const line = `<string name="s%d" formatted="false">"%s"</string>`
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "<", "&lt;")
		if numbers[name] == 0 {
			numbers[name] = len(numbers) + 1
			folders["values"] += fmt.Sprintf(line, numbers[name], quoted.Replace(english))
		}
		folders[folder] += fmt.Sprintf(line, numbers[name], quoted.Replace(text))
	}
	for _, l := range labels {
		add("values-"+l.locale, l.english, l.text)
	}
	files := map[string]string{"AndroidManifest.xml": `<manifest package="com.example"/>`}
	for folder, values := range folders {
		files["res/"+folder+"/strings.xml"] = "<resources>" + values + "</resources>"
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range []string{"compile --dir res -o res.zip", "link -I " + framework + " --manifest AndroidManifest.xml -o app.apk res.zip"} {
		cmd := exec.CommandContext(t.Context(), aapt2, strings.Fields(args)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("aapt2 %s: %v\n%s", args, err, out)
		}
	}
	table, err := apk.Open(filepath.Join(dir, "app.apk"))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func knowing(table risk.Strings) *risk.Judge {
	return risk.New(nil, nil).With(risk.Evidence{Strings: func(string) risk.Strings { return table }})
}
