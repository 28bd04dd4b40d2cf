package record

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"landbot/internal/git/object"
)

const gitNamespace = "git"

var (
	errUnsigned     = errors.New("its landing record is not signed")
	errBadSignature = errors.New("its signature does not match the commit, which was changed after signing")
	errNotSSH       = errors.New("its signature is not a well-formed SSH signature")
)

// Sign returns the raw commit object with a signature that git verify-commit accepts.
func Sign(commit object.Commit, signer ssh.Signer) ([]byte, error) {
	payload := commit.Encode()
	signature, err := sshsig.Sign(bytes.NewReader(payload), signer, sshsig.HashSHA512, gitNamespace)
	if err != nil {
		return nil, fmt.Errorf("sign the landing record: %w", err)
	}
	folded := strings.ReplaceAll(strings.TrimSpace(string(sshsig.Armor(signature))), "\n", "\n ")
	end := bytes.Index(payload, []byte("\n\n"))
	return slices.Concat(payload[:end], []byte(signatureHeader(commit)+folded), payload[end:]), nil
}

func signatureHeader(commit object.Commit) string {
	if commit.Tree.IsSHA256() {
		return "\ngpgsig-sha256 "
	}
	return "\ngpgsig "
}

// signedBy returns the key whose signature covers the commit. The signature must be the last
// header and hold nothing else: it does not cover itself, so elsewhere it could hide a parent.
func signedBy(raw []byte, commit object.Commit) (ssh.PublicKey, error) {
	header, _, _ := bytes.Cut(raw, []byte("\n\n"))
	before, folded, found := bytes.Cut(header, []byte(signatureHeader(commit)))
	if !found {
		return nil, errUnsigned
	}
	encoded, begins := strings.CutPrefix(string(folded), "-----BEGIN SSH SIGNATURE-----\n ")
	encoded, ends := strings.CutSuffix(encoded, "\n -----END SSH SIGNATURE-----")
	encoded = strings.ReplaceAll(encoded, "\n ", "")
	if !begins || !ends || strings.ContainsAny(encoded, "\r\n") {
		return nil, errNotSSH
	}
	return verify(slices.Concat(before, raw[len(header):]), encoded, gitNamespace)
}

// verify checks a signature in base64, and returns the key that made it.
func verify(payload []byte, encoded, namespace string) (ssh.PublicKey, error) {
	blob, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, errNotSSH
	}
	signature, err := sshsig.ParseSignature(blob)
	if err != nil {
		return nil, errNotSSH
	}
	if sshsig.Verify(bytes.NewReader(payload), signature, signature.PublicKey, signature.HashAlgorithm, namespace) != nil {
		return nil, errBadSignature
	}
	return signature.PublicKey, nil
}

// HasKey reports whether key is one of keys.
func HasKey(keys []ssh.PublicKey, key ssh.PublicKey) bool {
	wanted := key.Marshal()
	return slices.ContainsFunc(keys, func(k ssh.PublicKey) bool { return bytes.Equal(k.Marshal(), wanted) })
}
