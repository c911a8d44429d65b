package sqlstore

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tapgate/tapgate/core"
)

const (
	maxWords      = 500  // that one request can be found by
	maxWordLength = 16   // in letters; the rest of a word is ignored
	maxFieldSize  = 8192 // bytes of one field that are searched
)

// terms are what a request can be found by. Words are split here, not by the
// database, so that every database agrees and no text can pass for query syntax.
// Filters are terms too, so that any mix of them needs only the one index.
type terms struct {
	words   []string
	filters []string
}

func termsOf(r core.Request) terms {
	texts := []string{r.ID, string(r.State), string(r.Risk), r.Capability, r.Agent, r.Device, r.App, r.Summary, r.Reason, r.Error, r.EditedBy}
	if d := r.Decision; d != nil {
		texts = append(texts, d.By, d.Reason, d.Answer)
	}
	if r.Result != nil {
		texts = append(texts, r.Result.LogEntry)
	}
	if r.Target != nil {
		texts = append(texts, r.Target.Label)
	}
	query := core.Query{Risk: r.Risk, Agent: r.Agent, Device: r.Device, Capability: r.Capability, Runtime: r.Runtime, Deferred: r.Deferred}
	return terms{
		words:   wordsOf(slices.Concat(texts, r.Details, stringsIn(r.Params))...),
		filters: append(filtersOf(query), stateFilter(r.State)),
	}
}

func filtersOf(q core.Query) (filters []string) {
	for field, value := range []string{string(q.Risk), q.Agent, q.Device, q.Capability, q.Runtime} {
		if value != "" {
			filters = append(filters, filter(number(int64(field)), value))
		}
	}
	if q.Deferred {
		filters = append(filters, filter("deferred", ""))
	}
	return filters
}

func stateFilter(state core.State) string { return filter("state", string(state)) }

// filter starts with a sign that no word holds.
func filter(field, value string) string { return "§" + nameOf(field, value) }

// forScan puts a space before each term, for a scan to find its beginning by.
func (t terms) forScan() string { return " " + strings.Join(slices.Concat(t.filters, t.words), " ") }

// forIndex spells out every beginning of every word. A database's own prefix
// query reads all the matches of a common word before it returns the first.
func (t terms) forIndex() string {
	all := slices.Clone(t.filters)
	for _, word := range t.words {
		for end := range word {
			if end > 0 {
				all = append(all, word[:end])
			}
		}
		all = append(all, word)
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

// stringsIn returns the first keys, texts and numbers of a JSON value.
func stringsIn(value json.RawMessage) (texts []string) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	for range maxWords {
		token, err := decoder.Token()
		if err != nil {
			break
		}
		switch token := token.(type) {
		case string:
			texts = append(texts, token)
		case json.Number:
			texts = append(texts, token.String())
		}
	}
	return texts
}

// wordsOf returns the distinct words, in lower case and without accents.
func wordsOf(texts ...string) (words []string) {
	seen := map[string]bool{}
	for _, text := range texts {
		letters := []rune(strings.Map(fold, norm.NFKD.String(text[:min(len(text), maxFieldSize)])))
		for len(letters) > 0 && len(words) < maxWords {
			length, advance := nextWord(letters)
			if word := string(letters[:min(length, maxWordLength)]); word != "" && !seen[word] {
				seen[word] = true
				words = append(words, word)
			}
			letters = letters[advance:]
		}
	}
	return words
}

func fold(r rune) rune {
	if unicode.Is(unicode.Mn, r) {
		return -1
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// nextWord measures the word that letters start with. In scripts written
// without spaces, every pair of neighbours counts as one.
func nextWord(letters []rune) (length, advance int) {
	if unspaced(letters[0]) {
		if len(letters) > 1 && unspaced(letters[1]) {
			return 2, 1
		}
		return 1, 1
	}
	for length < len(letters) && !unspaced(letters[length]) && unicode.In(letters[length], unicode.L, unicode.N, unicode.Mc) {
		length++
	}
	return length, max(length, 1)
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.So)
}
