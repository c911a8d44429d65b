package apk

import (
	"bytes"
	"encoding/binary"
	"io"
	"unicode/utf16"
)

// The format is that of ResourceTypes.h, in Android's libandroidfw.
const (
	poolChunk    = 0x0001
	tableChunk   = 0x0002
	packageChunk = 0x0200
	typeChunk    = 0x0201

	chunkHeader = 8
	utf8Pool    = 0x100
)

// data is read in little-endian numbers, which are 0 outside it.
type data []byte

func (d data) has(at, size int) bool { return at >= 0 && size >= 0 && size <= len(d)-at }

func (d data) u8(at int) int {
	if !d.has(at, 1) {
		return 0
	}
	return int(d[at])
}

func (d data) u16(at int) int { return d.u8(at) | d.u8(at+1)<<8 }

func (d data) u32(at int) uint32 {
	if !d.has(at, 4) {
		return 0
	}
	return binary.LittleEndian.Uint32(d[at:])
}

// size reads a count or an offset. One beyond any table stays so, and overflows no sum.
func (d data) size(at int) int { return int(min(d.u32(at), maxTable+1)) }

// chunk is a part of a table whose header has been read, and whose body is next in the stream.
type chunk struct {
	header data
	body   *io.LimitedReader
}

func (c chunk) kind() int { return c.header.u16(0) }

func readChunk(r io.Reader) (chunk, error) {
	header := make(data, chunkHeader)
	if _, err := io.ReadFull(r, header); err != nil {
		return chunk{}, err
	}
	headerSize, size := header.u16(2), header.size(4)
	if headerSize < chunkHeader || size < headerSize {
		return chunk{}, errDamaged
	}
	header = append(header, make(data, headerSize-chunkHeader)...)
	_, err := io.ReadFull(r, header[chunkHeader:])
	return chunk{header, &io.LimitedReader{R: r, N: int64(size - headerSize)}}, err
}

// each visits the chunks within c, and skips what a visit leaves unread.
func (c chunk) each(visit func(chunk) error) error {
	for c.body.N >= chunkHeader {
		child, err := readChunk(c.body)
		if err != nil {
			return err
		}
		if err := visit(child); err != nil {
			return err
		}
		if _, err := io.CopyN(io.Discard, child.body, child.body.N); err != nil {
			return err
		}
	}
	return nil
}

// whole returns the chunk with its header, from which its offsets count. It
// takes memory as bytes arrive, not as the header promises.
func (c chunk) whole() (data, error) {
	if c.body.N > maxChunk {
		return nil, errTooLarge
	}
	all := bytes.NewBuffer(c.header)
	_, err := io.CopyN(all, c.body, c.body.N)
	return all.Bytes(), err
}

// pool is a chunk of numbered strings.
type pool struct{ data }

// text returns a string, or "" for one that is absent or longer than any label.
func (p pool) text(index uint32) string {
	if index >= uint32(p.size(8)) {
		return ""
	}
	at := p.size(20) + p.size(p.u16(2)+4*int(index))
	if p.u32(16)&utf8Pool != 0 {
		_, at = p.length8(at) // in UTF-16, which comes first
		size, at := p.length8(at)
		if size > maxWording || !p.has(at, size) {
			return ""
		}
		return string(p.data[at : at+size])
	}
	size := p.u16(at) // with the top bit, which marks a longer count, it is too long anyway
	if size > maxWording || !p.has(at+2, 2*size) {
		return ""
	}
	units := make([]uint16, size)
	for i := range units {
		units[i] = uint16(p.u16(at + 2 + 2*i))
	}
	return string(utf16.Decode(units))
}

func (p pool) length8(at int) (length, next int) {
	if first := p.u8(at); first&0x80 != 0 {
		return first&0x7f<<8 | p.u8(at+1), at + 2
	}
	return p.u8(at), at + 1
}
