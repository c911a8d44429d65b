package themes

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// luminance is WCAG 2's relative luminance.
func luminance(rgb uint32) (sum float64) {
	for i, weight := range []float64{0.0722, 0.7152, 0.2126} {
		if c := float64(rgb>>(8*i)&0xff) / 255; c <= 0.04045 {
			sum += weight * c / 12.92
		} else {
			sum += weight * math.Pow((c+0.055)/1.055, 2.4)
		}
	}
	return sum
}

func TestBuiltInThemesAreLegible(t *testing.T) {
	set, err := Load("")
	if got := strings.Join(set.Names(), " "); err != nil || got != "catppuccin dark dracula high-contrast light" {
		t.Fatalf("themes = %s, %v", got, err)
	}
	for _, theme := range set {
		for ink := Text; ink < roleCount; ink++ {
			for _, paper := range []Role{Background, Surface} {
				a, b := luminance(theme.Colors[ink])+0.05, luminance(theme.Colors[paper])+0.05
				if contrast := max(a/b, b/a); contrast < 4.5 {
					t.Errorf("%s: %s on %s has a contrast of %.1f", theme.Name, roleNames[ink], roleNames[paper], contrast)
				}
			}
		}
	}
}

func TestOwnTheme(t *testing.T) {
	tests := []struct{ name, text, wantErr string }{
		{"clean", "base: light\naccent: \"#00aa11\"\n", ""},
		{"from Notepad", "\ufeffBase: Light\r\n\r\nACCENT: '#00AA11' \r\n", ""},
		{"no hash", "base: light\naccent: 00aa11", ""},
		{"a hash starts a comment", "accent: #00aa11", "line 1: accent is \"\"; write six hex digits in quotes"},
		{"short colour", "\naccent: \"#0a1\"", "line 2"},
		{"unknown role", `acent: "#00aa11"`, `"acent" is not a role`},
		{"unknown base", "base: sepia", "use one of catppuccin"},
		{"twice", "text: '000000'\nText: '000000'", "given twice"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "themes")
			if err := os.Mkdir(dir, 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(dir, "Mine.YML"), []byte(tt.text), 0o600); err != nil {
				t.Fatal(err)
			}
			set, err := Load(filepath.Dir(dir))
			mine, loaded := set["mine"]
			if tt.wantErr != "" {
				if loaded || err == nil || !strings.Contains(err.Error(), tt.wantErr) || len(set) == 0 {
					t.Fatalf("themes = %v, error = %v; want the built-in ones and %q", set.Names(), err, tt.wantErr)
				}
				return
			}
			want := set["light"].Colors
			if want[Accent] = 0x00aa11; err != nil || mine.Colors != want {
				t.Errorf("colours = %06x, %v; want %06x", mine.Colors, err, want)
			}
		})
	}
}
