package persist

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
)

const (
	logMagic      = "POSYLOG\n"
	logVersion    = 1
	logHeaderSize = 20 // magic, version, the file's number

	recordHeadSize = 12 // the body's length and that length's checksum
	recordTailSize = 5  // the body's checksum and recordEnd
	// recordEnd is not zero, so that a whole record never looks like one that a
	// power cut left ending in zeros.
	recordEnd = 0xa5
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errTorn    = errors.New("the record is incomplete")
)

func logHeader(number uint64) []byte {
	header := binary.LittleEndian.AppendUint32([]byte(logMagic), logVersion)
	return binary.LittleEndian.AppendUint64(header, number)
}

// appendRecord frames a transaction. An empty body is a seal: it ends a file,
// and says that the log goes on in the next.
func appendRecord(dst, body []byte) []byte {
	dst = slices.Grow(dst, recordHeadSize+len(body)+recordTailSize)
	dst = binary.LittleEndian.AppendUint64(dst, uint64(len(body)))
	dst = binary.LittleEndian.AppendUint32(dst, crc32.Checksum(dst[len(dst)-8:], castagnoli))
	dst = append(dst, body...)
	dst = binary.LittleEndian.AppendUint32(dst, crc32.Checksum(body, castagnoli))
	return append(dst, recordEnd)
}

// A recordReader reads one log file.
type recordReader struct {
	in     *bufio.Reader
	size   int64
	offset int64 // of what was last read, or failed to be
	end    int64 // of the last whole record
	buffer []byte
}

func (r *recordReader) readHeader(number uint64) error {
	if r.size < logHeaderSize {
		return errors.New("the file is shorter than its header")
	}
	header, err := r.read(logHeaderSize)
	if err != nil {
		return err
	}
	if string(header[:len(logMagic)]) != logMagic {
		return errors.New("the file is not a posy log")
	}
	r.offset = int64(len(logMagic))
	if version := binary.LittleEndian.Uint32(header[r.offset:]); version != logVersion {
		return fmt.Errorf("the log has format version %d, and this release reads version %d", version, logVersion)
	}
	r.offset += 4
	if found := binary.LittleEndian.Uint64(header[r.offset:]); found != number {
		return fmt.Errorf("the file was written as number %d of the log", found)
	}
	r.end = logHeaderSize
	return nil
}

// next returns a body that is valid until the next call, or io.EOF, or errTorn
// for a last record that was never finished.
func (r *recordReader) next() ([]byte, error) {
	r.offset = r.end
	if r.offset == r.size {
		return nil, io.EOF
	}
	room := r.size - r.offset - recordHeadSize - recordTailSize
	if room < 0 {
		return nil, errTorn
	}
	head, err := r.read(recordHeadSize)
	if err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint64(head)
	switch {
	case binary.LittleEndian.Uint32(head[8:]) != crc32.Checksum(head[:8], castagnoli):
		return nil, r.tornOr(head, "the record's length fails its checksum")
	case length > uint64(room):
		return nil, errTorn
	case length > math.MaxInt-recordTailSize:
		return nil, errors.New("the record is too large for this machine")
	}
	rest, err := r.read(int(length) + recordTailSize)
	if err != nil {
		return nil, err
	}
	body, tail := rest[:length], rest[length:]
	if binary.LittleEndian.Uint32(tail) != crc32.Checksum(body, castagnoli) || tail[4] != recordEnd {
		return nil, r.tornOr(tail, "the record fails its checksum")
	}
	r.end += recordHeadSize + int64(len(rest))
	return body, nil
}

func (r *recordReader) read(n int) ([]byte, error) {
	r.buffer = slices.Grow(r.buffer[:0], n)[:n]
	_, err := io.ReadFull(r.in, r.buffer)
	return r.buffer, err
}

// tornOr judges the bad bytes just read: they are torn if there are only zeros
// from the last of them to the end of the file.
func (r *recordReader) tornOr(bad []byte, damage string) error {
	for b, err := bad[len(bad)-1], error(nil); ; b, err = r.in.ReadByte() {
		switch {
		case errors.Is(err, io.EOF):
			return errTorn
		case err != nil:
			return err
		case b != 0:
			return errors.New(damage)
		}
	}
}
