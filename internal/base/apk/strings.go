package apk

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
)

// Entry is one of an app's strings.
type Entry struct {
	// Name is the resource's, such as "action_send", or "" if the app's build removed it.
	Name string
	// Default is its wording in the app's default language, or in English
	// where that is a translation. Placeholders are filled from the label:
	// "Ligar para Ana" gives "Call Ana". It is "" if the app has none.
	Default string
}

// Strings finds an app's strings by their wording. It never changes, and a nil one holds none.
type Strings struct {
	entries  [][]Entry            // of each item: a default may differ by screen size or product
	wordings []wording            // sorted
	patterns map[string][]pattern // by their anchor
	size     int
}

// wording stands for a text by its hash, since an app can have a million.
type wording struct {
	hash uint64
	item int32
}

var seed = maphash.MakeSeed()

func hash(folded string) uint64 { return maphash.String(seed, strings.ReplaceAll(folded, " ", "")) }

func byHash(a, b wording) int {
	return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.item, b.item))
}

// Lookup returns the strings that read as label in any of the app's languages,
// whatever the case, spacing and direction marks. If none does, it returns
// those that do once their placeholders, such as %1$s, are filled.
func (s *Strings) Lookup(label string) []Entry {
	if s == nil || len(label) > 2*maxWording {
		return nil
	}
	label = clean(label)
	folded := fold(label)
	first := wording{hash: hash(folded)}
	var found []Entry
	at, _ := slices.BinarySearchFunc(s.wordings, first, byHash)
	for ; at < len(s.wordings) && s.wordings[at].hash == first.hash; at++ {
		found = append(found, s.entries[s.wordings[at].item]...)
	}
	if found == nil {
		found = s.filled(label, folded)
	}
	slices.SortFunc(found, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Default, b.Default)) })
	return slices.Compact(found)
}

// Size is about how many bytes of memory s holds.
func (s *Strings) Size() int {
	if s == nil {
		return 0
	}
	return s.size
}

const english = "en"

// builder gathers the values of an app's tables.
type builder struct {
	Strings
	places map[item]int32
	items  []gathered
	values int
}

type gathered struct {
	item
	name              string
	defaults, english []string
	refersTo          uint32
}

func newBuilder() *builder {
	return &builder{places: map[item]int32{}, Strings: Strings{patterns: map[string][]pattern{}}}
}

func (b *builder) add(v value) error {
	const itemCost, maxVariants = 96, 16
	b.values++
	if b.values > maxValues || b.size > maxKept {
		return errTooLarge
	}
	text := clean(withoutMarkup(v.text))
	if text == "" && v.refersTo == 0 {
		return nil
	}
	place, known := b.places[v.item]
	if !known {
		place = int32(len(b.items))
		b.places[v.item] = place
		b.items = append(b.items, gathered{item: v.item, name: realName(v.name)})
		b.size += itemCost + len(v.name)
	}
	g := &b.items[place]
	if text == "" {
		if v.language == "" {
			g.refersTo = v.refersTo
		}
		return nil
	}
	if list := g.wordings(v.language); list != nil && !slices.Contains(*list, text) {
		if len(*list) == maxVariants {
			return errTooLarge
		}
		*list = append(*list, text)
		b.size += len(text)
	}
	b.wordings = append(b.wordings, wording{hash(fold(fill(text, nil))), place})
	b.addPattern(text, place)
	return nil
}

// wordings is where a language's wordings are kept, if they are.
func (g *gathered) wordings(language string) *[]string {
	switch language {
	case "":
		return &g.defaults
	case english:
		return &g.english
	}
	return nil
}

// realName drops the stand-ins that aapt2 and Meta's tools leave for a name.
func realName(name string) string {
	if name == "0_resource_name_obfuscated" || name == "(name removed)" {
		return ""
	}
	return name
}

func (b *builder) finish() *Strings {
	s := b.Strings
	s.entries = make([][]Entry, len(b.items))
	for i, g := range b.items {
		for _, text := range b.defaults(g.item, 0) {
			s.entries[i] = append(s.entries[i], Entry{g.name, text})
		}
		if s.entries[i] == nil {
			s.entries[i] = []Entry{{Name: g.name}}
		}
	}
	slices.SortFunc(s.wordings, byHash)
	s.wordings = slices.Clone(slices.Compact(s.wordings))
	s.size += 16 * len(s.wordings)
	return &s
}

// defaults follows references, and takes "other" for a quantity that the default language lacks.
func (b *builder) defaults(of item, depth int) []string {
	const maxDepth = 8
	var g gathered
	if place, known := b.places[of]; known {
		g = b.items[place]
	}
	switch {
	case g.english != nil:
		return g.english
	case g.defaults != nil || depth == maxDepth:
		return g.defaults
	case g.refersTo != 0:
		return b.defaults(item{resource: g.refersTo}, depth+1)
	case of.part > quantityOther:
		return b.defaults(item{of.resource, quantityOther}, depth+1)
	}
	return nil
}
