package object

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"sync"
)

// deflaters are reused, since each takes most of a megabyte.
var deflaters = sync.Pool{New: func() any {
	deflater, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return deflater
}}

// Loose is an object's id, in the format of another's, and the file in which git keeps it.
func Loose(kind string, raw []byte, like ID) (ID, []byte) {
	hash := sha1.New()
	if like.IsSHA256() {
		hash = sha256.New()
	}
	var stored bytes.Buffer
	deflater := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(deflater)
	deflater.Reset(&stored)
	fmt.Fprintf(io.MultiWriter(hash, deflater), "%s %d\x00%s", kind, len(raw), raw)
	_ = deflater.Close() // a buffer takes everything
	return ID(hex.EncodeToString(hash.Sum(nil))), stored.Bytes()
}
