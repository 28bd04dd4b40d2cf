// Package lfs reads Git LFS pointers, and downloads their objects without the git-lfs program.
package lfs

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strconv"

	"landbot/internal/lazy"
)

// MaxPointer is the size that a pointer stays under, by the specification.
const MaxPointer = 1024

// Pointer names an object.
type Pointer struct {
	OID  string `json:"oid"` // its SHA-256, in lower case
	Size int64  `json:"size"`
}

// A pointer with further keys names content that only a client's extension can turn into the file.
var pointerText = lazy.Regexp(
	`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize ([0-9]{1,18})\s*$`)

// Parse reads a file's content as a pointer.
func Parse(content []byte) (Pointer, bool) {
	match := pointerText().FindSubmatch(content)
	if match == nil {
		return Pointer{}, false
	}
	size, err := strconv.ParseInt(string(match[2]), 10, 64)
	return Pointer{OID: string(match[1]), Size: size}, err == nil
}

// ErrMismatch means that content is not what a pointer names.
var ErrMismatch = errors.New("the content does not match its pointer")

// Copy copies an object. It reads no more than one byte past the size that the pointer gives.
func (p Pointer) Copy(to io.Writer, from io.Reader) error {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(to, hash), io.LimitReader(from, p.Size+1))
	if err == nil && (size != p.Size || hex.EncodeToString(hash.Sum(nil)) != p.OID) {
		return ErrMismatch
	}
	return err
}
