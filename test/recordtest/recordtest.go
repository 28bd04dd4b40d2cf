// Package recordtest makes keys and signed landings for tests.
package recordtest

import (
	"crypto/ed25519"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/git/object"
	"landbot/internal/record"
	"landbot/test/testkit"
)

// Repo is the repository that Epic's records name.
const Repo = "acme/toy"

// NewKey makes an Ed25519 key.
func NewKey(tb testing.TB) ssh.Signer {
	tb.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	testkit.Must(tb, err)
	signer, err := ssh.NewSignerFromKey(private)
	testkit.Must(tb, err)
	return signer
}

// Public lists the signers' public keys.
func Public(signers ...ssh.Signer) (keys []ssh.PublicKey) {
	for _, signer := range signers {
		keys = append(keys, signer.PublicKey())
	}
	return keys
}

// Epic is the record of an epic that lands ready on a branch.
func Epic(branch string, ready object.ID) record.Record {
	return record.Record{Kind: record.Epic, Repo: Repo, Branch: "refs/heads/" + branch, Epic: "wc-3", Ready: ready}
}

// Sign returns a raw commit that carries the record.
func Sign(tb testing.TB, key ssh.Signer, r record.Record, tree object.ID, parents ...object.ID) []byte {
	tb.Helper()
	raw, err := record.Sign(object.Commit{Tree: tree, Parents: parents, Time: time.Now(), Message: r.Message("Merge " + r.Epic)}, key)
	testkit.Must(tb, err)
	return raw
}

// Write stores a raw commit in the repository.
func Write(tb testing.TB, g *testkit.Git, raw []byte) object.ID {
	tb.Helper()
	cmd := g.Command("hash-object", "-t", "commit", "-w", "--stdin")
	cmd.Stdin = strings.NewReader(string(raw))
	out, err := cmd.Output()
	testkit.Must(tb, err)
	return object.ID(strings.TrimSpace(string(out)))
}

// Land stores a signed merge of r.Ready onto a commit, with r.Ready's tree. It moves no ref.
func Land(tb testing.TB, g *testkit.Git, key ssh.Signer, r record.Record, onto object.ID) object.ID {
	tb.Helper()
	return Write(tb, g, Sign(tb, key, r, g.ID(string(r.Ready)+"^{tree}"), onto, r.Ready))
}
