package apk_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/internal/base/apk"
	"github.com/tapgate/tapgate/internal/base/apk/apkbuild"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func framework(t testing.TB) string {
	t.Helper()
	const path = "/usr/share/android-framework-res/framework-res.apk"
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, "android-framework-res")
	}
	return path
}

func aapt2(t testing.TB, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Program(t, "aapt2"), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("aapt2 %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// linked has aapt2 build testdata/res, and returns the base APK.
func linked(t testing.TB, dir string, flags ...string) string {
	t.Helper()
	compiled, base := filepath.Join(dir, "res.zip"), filepath.Join(dir, "base.apk")
	aapt2(t, "compile", "--dir", "testdata/res", "-o", compiled)
	aapt2(t, append([]string{"link", "-I", framework(t), "--manifest", "testdata/AndroidManifest.xml", "-o", base, compiled}, flags...)...)
	return base
}

func tableOf(t testing.TB, file []byte) []byte {
	t.Helper()
	return must(io.ReadAll(must(must(zip.NewReader(bytes.NewReader(file), int64(len(file)))).Open("resources.arsc"))))
}

func zipped(name string, content []byte) *bytes.Reader {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	must(must(archive.CreateHeader(&zip.FileHeader{Name: name})).Write(content))
	must(0, archive.Close())
	return bytes.NewReader(out.Bytes())
}

func checkLookups(t *testing.T, s *apk.Strings) {
	t.Helper()
	for label, want := range map[string]string{
		"Send":                        "[{action_send Send}]",
		"Enviar":                      "[{action_send Send} {submit Submit}]",
		" \u200fENVI\u00adAR\u200e\n": "[{action_send Send} {submit Submit}]",
		"Ligação\u00a0 de voz":        "[{voice_call Voice call}]",
		"Ligac\u0327a\u0303o de voz":  "[{voice_call Voice call}]",
		"ΔΙΑΓΡΑΦΗ":                    "[{delete Delete}]",
		"SİL":                         "[{delete Delete}]",
		"SCHLIESSEN":                  "[{close Close}]",
		"Não permitir":                "[{deny Don't allow}]",
		"Don’t allow":                 "[{deny Don't allow}]",
		"Ligar para Ana Sá":           "[{call_person Call Ana Sá}]",
		"Ligar para todos":            "[{call_all Call everyone}]",
		"Ana kişisine ₺5 öde":         "[{pay Pay ₺5 to Ana}]",
		"1.204 curtidas":              "[{likes 1.204 likes}]",
		"1 curtida":                   "[{likes 1 like}]",
		"3 polubienia":                "[{likes 3 likes}]",
		"50% concluído":               "[{progress 50% done}]",
		"Mensal":                      "[{periods Monthly}]",
		"Comprar agora":               "[{buy Buy now}]",
		"Descartar":                   "[{discard Delete}]",
		"打开":                          "[{open Open}]",
		"muitas curtidas":             "[]",
		"Ligar paraAna":               "[]",
		"Maria de Souza":              "[]",
		"":                            "[]",
	} {
		if got := fmt.Sprint(s.Lookup(label)); got != want {
			t.Errorf("Lookup(%q) = %s, want %s", label, got, want)
		}
	}
}

func TestReadsWhatAapt2Builds(t *testing.T) {
	dense := must(os.ReadFile(linked(t, t.TempDir())))
	t.Run("one file", func(t *testing.T) { checkLookups(t, must(apk.Read(bytes.NewReader(dense)))) })
	t.Run("sparse", func(t *testing.T) {
		path := linked(t, t.TempDir(), "--enable-sparse-encoding")
		if len(tableOf(t, must(os.ReadFile(path)))) >= len(tableOf(t, dense)) {
			t.Fatal("aapt2 made no type sparse")
		}
		checkLookups(t, must(apk.Open(path)))
	})
	t.Run("a language split", func(t *testing.T) {
		dir := t.TempDir()
		split := filepath.Join(dir, "split_config.pt.apk")
		base := linked(t, dir, "--split", split+string(filepath.ListSeparator)+"pt")
		if got := must(apk.Open(base)).Lookup("Enviar"); got != nil {
			t.Errorf("the base alone knows %v", got)
		}
		checkLookups(t, must(apk.Open(split, base)))
	})
	t.Run("compact entries and short offsets", func(t *testing.T) {
		table := tableOf(t, dense)
		compact(table[12:])
		checkLookups(t, must(apk.Read(zipped("resources.arsc", table))))
	})
}

// compact rewrites types in place with the encodings of Android 14, which Debian's aapt2 predates.
func compact(chunks []byte) {
	le := binary.LittleEndian
	for ; len(chunks) > 0; chunks = chunks[le.Uint32(chunks[4:]):] {
		c := chunks[:le.Uint32(chunks[4:])]
		body := c[le.Uint16(c[2:]):]
		switch le.Uint16(c) {
		case 0x0200:
			compact(body)
		case 0x0201:
			c[9] |= 0x02
			for i := range le.Uint32(c[12:]) {
				offset := le.Uint32(body[4*i:])
				le.PutUint16(body[2*i:], uint16(offset/4))
				if offset == 0xffffffff {
					continue
				}
				if e := c[le.Uint32(c[16:])+offset:]; e[2]&1 == 0 {
					copy(e, slices.Concat(e[4:6], []byte{0x08, e[11]}, e[12:16], make([]byte, 8)))
				}
			}
		}
	}
}

// Every short string of Android's own, in every language, leads to the name that aapt2 prints.
func TestFrameworkAgreesWithAapt2(t *testing.T) {
	path := framework(t)
	s := must(apk.Open(path))
	resource, wording := regexp.MustCompile(`^    resource \S+ (\w+)/(\S+)`), regexp.MustCompile(`^      \(\S*\) "([^"<]*[\pL][^"<]*)"$`)
	var kind, name string
	checked := 0
	for line := range strings.SplitSeq(aapt2(t, "dump", "resources", path), "\n") {
		if m := resource.FindStringSubmatch(line); m != nil {
			kind, name = m[1], m[2]
		} else if kind != "string" || len(line) > 100 || strings.Contains(line, "%%") {
			continue
		} else if m := wording.FindStringSubmatch(line); m != nil {
			checked++
			if got := s.Lookup(m[1]); !slices.ContainsFunc(got, func(e apk.Entry) bool { return e.Name == name }) {
				t.Fatalf("Lookup(%q) = %v, want %s among them", m[1], got, name)
			}
		}
	}
	if checked < 100_000 {
		t.Errorf("only %d wordings were checked", checked)
	}
	t.Logf("%d wordings, in %d bytes", checked, s.Size())
	if got := s.Lookup("Poista"); !slices.Contains(got, apk.Entry{Name: "delete", Default: "Delete"}) {
		t.Errorf("Lookup(Poista) = %v", got)
	}
}

var sample = apkbuild.App{Package: "com.example.chat", VersionCode: 7, Strings: []apkbuild.String{
	{Name: "send", Wordings: map[string]string{"": "Send 🚀", "pt": "Enviar 🚀"}},
	{Name: "0_resource_name_obfuscated", Wordings: map[string]string{"": "Call %s", "pt": "Ligar para %s"}},
	{Name: "brand", Wordings: map[string]string{"": "Chat"}},
}}

func TestAapt2ReadsWhatWeBuildInUTF16(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.apk")
	must(0, os.WriteFile(path, sample.APK(), 0o600))
	dump := aapt2(t, "dump", "resources", path) + aapt2(t, "dump", "badging", path)
	for _, want := range []string{"string/send", `() "Send 🚀"`, `(pt) "Enviar 🚀"`, "name='com.example.chat' versionCode='7'"} {
		if !strings.Contains(dump, want) {
			t.Errorf("aapt2 does not print %s in\n%s", want, dump)
		}
	}
	for _, s := range []*apk.Strings{must(apk.Open(path)), must(apk.Read(bytes.NewReader(sample.Split("")), bytes.NewReader(sample.Split("pt"))))} {
		if got := fmt.Sprint(s.Lookup("enviar 🚀"), s.Lookup("Ligar para Ana")); got != "[{send Send 🚀}] [{ Call Ana}]" {
			t.Errorf("found %s", got)
		}
	}
}

func TestBadFiles(t *testing.T) {
	table := tableOf(t, sample.APK())
	flipped := sample.APK()
	flipped[bytes.Index(flipped, []byte("E\x00n\x00v\x00"))]++
	for name, tt := range map[string]struct {
		file *bytes.Reader
		want string
	}{
		"empty":          {bytes.NewReader(nil), "not an APK"},
		"cut short":      {bytes.NewReader(sample.APK()[:500]), "only a part"},
		"a bundle":       {zipped("base.apk", sample.APK()), "unpack it"},
		"a flipped byte": {bytes.NewReader(flipped), "damaged"},
		"half a table":   {zipped("resources.arsc", table[:len(table)/2]), "damaged"},
		"another file":   {zipped("resources.arsc", []byte("<resources></resources>")), "damaged"},
		"a vast pool":    {zipped("resources.arsc", []byte("\x02\x00\x08\x00\xff\xff\xff\x7f\x01\x00\x08\x00\x00\x00\x00\x7f")), "larger than"},
	} {
		if s, err := apk.Read(tt.file); s != nil || err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, tt.want)
		}
	}
	var none *apk.Strings
	if none.Lookup("Send") != nil || none.Size() != 0 {
		t.Error("nil holds something")
	}
}

func TestAPatternCannotStallALookup(t *testing.T) {
	app := apkbuild.App{Strings: []apkbuild.String{{Name: "trap", Wordings: map[string]string{"": "aaa%sa%sa%sa%sa%sa%sa%sb%sa"}}}}
	if got := must(apk.Read(bytes.NewReader(app.APK()))).Lookup(strings.Repeat("a", 1000)); got != nil {
		t.Errorf("found %v", got)
	}
}

func FuzzRead(f *testing.F) {
	table := tableOf(f, sample.APK())
	f.Add(slices.Clone(table), "Ligar para Ana")
	compact(table[12:])
	f.Add(table, "enviar 🚀")
	f.Add(tableOf(f, must(os.ReadFile(linked(f, f.TempDir(), "--enable-sparse-encoding")))), "3 polubienia")
	f.Fuzz(func(t *testing.T, table []byte, label string) {
		s, err := apk.Read(zipped("resources.arsc", table))
		if (s == nil) == (err == nil) {
			t.Fatalf("Read = %v, %v", s, err)
		}
		if plain, marked := s.Lookup(label), s.Lookup("\u200e "+label); len(label) < 500 && !slices.Equal(plain, marked) {
			t.Fatalf("a direction mark changed %v to %v", plain, marked)
		}
	})
}

func BenchmarkReadFramework(b *testing.B) {
	path := framework(b)
	b.ReportAllocs()
	for b.Loop() {
		b.ReportMetric(float64(must(apk.Open(path)).Size()), "B/kept")
	}
}

func BenchmarkLookup(b *testing.B) {
	s := must(apk.Open(framework(b)))
	for name, label := range map[string]string{
		"exact": "Poista", "pattern": "Abrir com Chrome", "content": "A sala é nossa outra vez na quinta-feira, depois das sete e meia",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.Lookup(label)
			}
		})
	}
}
