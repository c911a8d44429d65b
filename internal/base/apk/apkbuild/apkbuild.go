// Package apkbuild writes small APKs that hold a manifest and strings, for
// simulated phones and tests. Android's aapt2 reads them.
package apkbuild

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"unicode/utf16"
)

// String is a resource's wording by language: "" for the default, or two letters such as "pt".
type String struct {
	Name     string
	Wordings map[string]string
}

// App is what goes into an APK.
type App struct {
	Package     string
	VersionCode uint32
	Strings     []String
}

// APK returns one file with every language.
func (a App) APK() []byte {
	languages := map[string]string{}
	for _, s := range a.Strings {
		maps.Copy(languages, s.Wordings)
	}
	return a.file("", slices.Sorted(maps.Keys(languages)))
}

// Split returns one language as a store delivers it. That of "" is the base.
func (a App) Split(language string) []byte {
	if language == "" {
		return a.file("", []string{""})
	}
	return a.file("config."+language, []string{language})
}

func (a App) file(split string, languages []string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name string, content []byte) {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store}) // memory takes every write
		_, _ = w.Write(content)
	}
	add("AndroidManifest.xml", a.manifest(split))
	add("resources.arsc", a.table(languages))
	_ = archive.Close()
	return out.Bytes()
}

// The layouts below are those of ResourceTypes.h, in Android's libandroidfw.
const (
	none        = ^uint32(0)
	stringValue = 0x03000008 // a value's size and type
	intValue    = 0x10000008
)

func (a App) table(languages []string) []byte {
	var texts, names []string
	for _, s := range a.Strings {
		names = append(names, s.Name)
	}
	count := uint32(len(names))
	const variesByLocale = 4
	types := chunk(0x0202, words(1, count), words(slices.Repeat([]uint32{variesByLocale}, len(names))...))
	for _, language := range languages {
		var offsets, entries []byte
		for i, s := range a.Strings {
			text, has := s.Wordings[language]
			if !has {
				offsets = append(offsets, words(none)...)
				continue
			}
			offsets = append(offsets, words(uint32(len(entries)))...)
			entries = append(entries, words(8, uint32(i), stringValue, uint32(len(texts)))...)
			texts = append(texts, text)
		}
		config := append(words(64), make([]byte, 60)...)
		copy(config[8:10], language)
		header := append(words(1, count, uint32(20+len(config)+len(offsets))), config...)
		types = append(types, chunk(0x0201, header, offsets, entries)...)
	}
	const headerSize = 288
	name, typeNames := make([]byte, 256), pool("string")
	copy(name[:254], units(a.Package))
	header := slices.Concat(words(0x7f), name, words(headerSize, 0, uint32(headerSize+len(typeNames)), 0, 0))
	return chunk(0x0002, words(1), pool(texts...), chunk(0x0200, header, typeNames, pool(names...), types))
}

func (a App) manifest(split string) []byte {
	const (
		versionCode = iota // places in the pool
		prefix
		namespace
		manifest
		packageKey
		packageName
		splitKey
		splitName
	)
	const versionCodeAttribute, attributeLayout = 0x0101021b, 20<<16 | 20
	attributes := words(namespace, versionCode, none, intValue, a.VersionCode, none, packageKey, packageName, stringValue, packageName)
	if split != "" {
		attributes = append(attributes, words(none, splitKey, splitName, stringValue, splitName)...)
	}
	line := words(1, none)
	return chunk(0x0003, nil,
		pool("versionCode", "android", "http://schemas.android.com/apk/res/android", "manifest", "package", a.Package, "split", split),
		chunk(0x0180, nil, words(versionCodeAttribute)),
		chunk(0x0100, line, words(prefix, namespace)),
		chunk(0x0102, line, words(none, manifest, attributeLayout, uint32(len(attributes)/20), 0), attributes),
		chunk(0x0103, line, words(none, manifest)),
		chunk(0x0101, line, words(prefix, namespace)))
}

// pool holds texts of under 32,768 characters, in UTF-16.
func pool(texts ...string) []byte {
	var offsets, all []byte
	for _, text := range texts {
		encoded := units(text)
		offsets = append(offsets, words(uint32(len(all)))...)
		all = binary.LittleEndian.AppendUint16(all, uint16(len(encoded)/2))
		all = append(append(all, encoded...), 0, 0)
	}
	return chunk(0x0001, words(uint32(len(texts)), 0, 0, uint32(28+len(offsets)), 0), offsets, all, make([]byte, len(all)%4))
}

func chunk(kind uint32, header []byte, parts ...[]byte) []byte {
	body, headerSize := slices.Concat(parts...), uint32(8+len(header))
	return slices.Concat(words(headerSize<<16|kind, headerSize+uint32(len(body))), header, body)
}

func words(numbers ...uint32) []byte {
	out, _ := binary.Append(nil, binary.LittleEndian, numbers) // fails only for types of no fixed size
	return out
}

func units(text string) []byte {
	out, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(text)))
	return out
}
