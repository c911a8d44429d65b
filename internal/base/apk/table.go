package apk

import (
	"io"
	"iter"
)

const (
	sparseType   = 0x01 // lists only the entries that it has
	offset16Type = 0x02

	complexEntry = 0x01 // holds several values: plurals and arrays
	compactEntry = 0x08

	referenceValue = 0x01
	stringValue    = 0x03

	quantityOther = 0x01000004
)

// item names one wording: a string, a quantity of plurals, or a place in an array.
type item struct{ resource, part uint32 }

// value is an item as one configuration has it.
type value struct {
	item
	name, language string
	text           string
	refersTo       uint32 // a resource, in place of a text
}

// tableReader holds the pools that the types of one package point into.
type tableReader struct {
	*builder
	texts, typeNames, names pool
	pkg                     data // the package's header
}

func (b *builder) readTable(r io.Reader) error {
	table, err := readChunk(r)
	if err != nil {
		return err
	}
	if table.kind() != tableChunk {
		return errDamaged
	}
	var texts pool
	return table.each(func(c chunk) (err error) {
		switch {
		case c.kind() == poolChunk && texts.data == nil:
			texts.data, err = c.whole()
		case c.kind() == packageChunk:
			err = (&tableReader{builder: b, texts: texts, pkg: c.header}).readPackage(c)
		}
		return err
	})
}

func (t *tableReader) readPackage(pkg chunk) error {
	const typeNamesAt, namesAt = 268, 276
	return pkg.each(func(c chunk) (err error) {
		offset := t.pkg.size(4) - int(pkg.body.N) - len(c.header)
		switch {
		case c.kind() == poolChunk && offset == t.pkg.size(typeNamesAt):
			t.typeNames.data, err = c.whole()
		case c.kind() == poolChunk && offset == t.pkg.size(namesAt):
			t.names.data, err = c.whole()
		case c.kind() == typeChunk:
			err = t.readType(c)
		}
		return err
	})
}

func (t *tableReader) readType(c chunk) error {
	const firstTypeAt, languageAt = 284, 28
	id := uint32(c.header.u8(8))
	kind := t.typeNames.text(id - 1 - t.pkg.u32(firstTypeAt))
	if kind != "string" && kind != "plurals" && kind != "array" {
		return nil
	}
	d, err := c.whole()
	if err != nil {
		return err
	}
	var language string
	if c.header.u16(languageAt) != 0 {
		language = string([]byte{byte(d.u8(languageAt)), byte(d.u8(languageAt + 1))})
	}
	if c.header.u16(languageAt+2) != 0 && language == english {
		language = "en-" // a region's, or a pseudo-locale
	}
	for index, at := range entries(d) {
		v := value{item: item{resource: t.pkg.u32(8)<<24 | id<<16 | uint32(index)}, language: language}
		if err := t.readEntry(d, at, v, kind == "plurals"); err != nil {
			return err
		}
	}
	return nil
}

// entries yields the index and the place of each entry of a type. A list that
// overruns the chunk yields a place outside it.
func entries(d data) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		flags, list, start := d.u8(9), d.u16(2), d.size(16)
		for i := range d.size(12) {
			index, offset, present := i, d.size(list+4*i), d.u32(list+4*i) != 0xffffffff
			switch {
			case i > 0xffff || list+2*i >= len(d):
				offset, present = len(d), true
			case flags&sparseType != 0:
				index, offset, present = d.u16(list+4*i), 4*d.u16(list+4*i+2), true
			case flags&offset16Type != 0:
				offset, present = 4*d.u16(list+2*i), d.u16(list+2*i) != 0xffff
			}
			if present && !yield(index, start+offset) {
				return
			}
		}
	}
}

func (t *tableReader) readEntry(d data, at int, v value, plurals bool) error {
	const entrySize, valueSize, partSize = 8, 8, 12
	size, flags := d.u16(at), d.u16(at+2)
	if !d.has(at, entrySize) {
		return errDamaged
	}
	if flags&compactEntry != 0 {
		v.name = t.names.text(uint32(size))
		return t.put(v, flags>>8, d.u32(at+4))
	}
	v.name = t.names.text(d.u32(at + 4))
	if flags&complexEntry == 0 {
		if !d.has(at+size, valueSize) {
			return errDamaged
		}
		return t.put(v, d.u8(at+size+3), d.u32(at+size+4))
	}
	for i := range d.size(at + 12) {
		part := at + size + partSize*i
		if !d.has(part, partSize) {
			return errDamaged
		}
		v.part = uint32(i)
		if plurals {
			v.part = d.u32(part)
		}
		if err := t.put(v, d.u8(part+7), d.u32(part+8)); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableReader) put(v value, kind int, content uint32) error {
	switch kind {
	case stringValue:
		v.text = t.texts.text(content)
	case referenceValue:
		v.refersTo = content
	}
	return t.add(v)
}
