package record_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"landbot/internal/git/object"
	"landbot/internal/record"
	"landbot/test/recordtest"
	"landbot/test/testkit"
)

func keysOfEachType(t *testing.T) []ssh.Signer {
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	testkit.Must(t, err)
	ecdsaKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testkit.Must(t, err)
	rsaSigner, err := ssh.NewSignerFromKey(rsaKey)
	testkit.Must(t, err)
	ecdsaSigner, err := ssh.NewSignerFromKey(ecdsaKey)
	testkit.Must(t, err)
	return []ssh.Signer{recordtest.NewKey(t), rsaSigner, ecdsaSigner}
}

func TestStockGitVerifiesALanding(t *testing.T) {
	testkit.Program(t, "ssh-keygen", "install OpenSSH's client")
	keys := keysOfEachType(t)
	for _, format := range []string{"sha1", "sha256"} {
		g := testkit.NewGit(t, "--object-format="+format)
		base, ready := g.Commit("base", nil), g.Commit("work", testkit.Files{"a": "1"})
		for _, key := range keys {
			signers := filepath.Join(t.TempDir(), "signers")
			testkit.Must(t, os.WriteFile(signers, append([]byte("landbot "), ssh.MarshalAuthorizedKey(key.PublicKey())...), 0o600))
			raw := recordtest.Sign(t, key, recordtest.Epic("main", ready), g.ID("HEAD^{tree}"), base, ready)
			merge := string(recordtest.Write(t, g, raw))
			g.Run("-c", "gpg.ssh.allowedSignersFile="+signers, "verify-commit", merge)
			if got := g.Run("log", "-1", "--format=%(trailers:key=Landing-Ready,valueonly)", merge); got != string(ready) {
				t.Errorf("git reads Landing-Ready as %q", got)
			}
			if _, err := (record.Trust{Repo: "ACME/Toy", Keys: recordtest.Public(keys...)}).Verify(raw); err != nil {
				t.Errorf("%s, %s: %v", format, key.PublicKey().Type(), err)
			}
		}
	}
}

func TestVerifySaysWhatIsWrong(t *testing.T) {
	bot, owner := recordtest.NewKey(t), recordtest.NewKey(t)
	trust := record.Trust{Repo: recordtest.Repo, FormerRepos: []string{"acme/old"}, Branch: "refs/heads/main",
		Keys: recordtest.Public(bot), OverrideKeys: recordtest.Public(owner)}
	base, ready := sha("1"), sha("2")
	signed := func(key ssh.Signer, kind record.Kind, repo, branch string, parents ...object.ID) []byte {
		r := recordtest.Epic(branch, ready)
		r.Kind, r.Repo = kind, repo
		return recordtest.Sign(t, key, r, sha("a"), parents...)
	}
	good := signed(bot, record.Epic, "acme/toy", "main", base, ready)
	changed := func(from, to object.ID) []byte { return bytes.Replace(good, []byte(from), []byte(to), 1) }
	signature := good[bytes.Index(good, []byte("\ngpgsig")):bytes.Index(good, []byte("\n\n"))]
	unsigned := bytes.Replace(good, signature, nil, 1)
	for name, c := range map[string]struct {
		raw  []byte
		want string
	}{
		"an epic":               {good, ""},
		"a former name":         {signed(bot, record.Epic, "acme/old", "main", base, ready), ""},
		"an override":           {signed(owner, record.Override, "acme/toy", "main", base, ready), ""},
		"a revert":              {signed(bot, record.Revert, "acme/toy", "main", base), ""},
		"unsigned":              {unsigned, "not signed"},
		"another tree":          {changed(sha("a"), sha("b")), "changed after signing"},
		"another base":          {changed(base, sha("b")), "changed after signing"},
		"another message":       {changed("Epic: wc-3", "Epic: wc-4"), "changed after signing"},
		"two signatures":        {bytes.Replace(good, signature, bytes.Repeat(signature, 2), 1), "well-formed"},
		"a misplaced signature": {bytes.Replace(unsigned, []byte(base), append([]byte(base), signature...), 1), "well-formed"},
		"a stranger":            {signed(recordtest.NewKey(t), record.Epic, "acme/toy", "main", base, ready), "not a trusted key"},
		"an owner's epic":       {signed(owner, record.Epic, "acme/toy", "main", base, ready), "only overrides"},
		"the bot's override":    {signed(bot, record.Override, "acme/toy", "main", base, ready), "not one of the override keys"},
		"another repository":    {signed(bot, record.Epic, "acme/other", "main", base, ready), "acme/other"},
		"another branch":        {signed(bot, record.Epic, "acme/toy", "Main", base, ready), "refs/heads/Main"},
		"swapped parents":       {signed(bot, record.Epic, "acme/toy", "main", ready, base), "second parent"},
		"an octopus":            {signed(bot, record.Epic, "acme/toy", "main", base, ready, sha("3")), "two parents"},
		"a merging revert":      {signed(bot, record.Revert, "acme/toy", "main", base, ready), "one parent"},
	} {
		if _, err := trust.Verify(c.raw); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

// Records live as long as repositories do, so these files must never be regenerated.
func TestAFrozenVersion1RecordStillVerifies(t *testing.T) {
	raw, err := os.ReadFile("testdata/version1.commit")
	testkit.Must(t, err)
	line, err := os.ReadFile("testdata/version1.pub")
	testkit.Must(t, err)
	approval, err := os.ReadFile("testdata/version1.approval")
	testkit.Must(t, err)
	key, _, _, _, err := ssh.ParseAuthorizedKey(line)
	testkit.Must(t, err)
	got, err := record.Trust{Repo: "acme/wordcount", Branch: "refs/heads/main", Keys: []ssh.PublicKey{key}}.Verify(raw)
	if err != nil || !reflect.DeepEqual(got, fullRecord()) {
		t.Errorf("got %+v, %v", got, err)
	}
	if !record.VerifyApproval([]ssh.PublicKey{key}, "acme/wordcount", "wc-3", sha("2"), string(approval)) {
		t.Error("the frozen approval no longer verifies")
	}
}

func TestAnApprovalHoldsForOneShaOfOneEpicInOneRepository(t *testing.T) {
	for _, owner := range keysOfEachType(t) {
		signature, err := record.SignApproval(owner, "acme/toy", "wc-3", sha("1"))
		testkit.Must(t, err)
		keys := recordtest.Public(recordtest.NewKey(t), owner)
		if !record.VerifyApproval(keys, "ACME/toy", "WC-3", sha("1"), signature) {
			t.Error("the approval does not verify")
		}
		for name, holds := range map[string]bool{
			"another repository": record.VerifyApproval(keys, "acme/other", "wc-3", sha("1"), signature),
			"another epic":       record.VerifyApproval(keys, "acme/toy", "wc-4", sha("1"), signature),
			"another sha":        record.VerifyApproval(keys, "acme/toy", "wc-3", sha("2"), signature),
			"another owner":      record.VerifyApproval(keys[:1], "acme/toy", "wc-3", sha("1"), signature),
			"a cut signature":    record.VerifyApproval(keys, "acme/toy", "wc-3", sha("1"), signature[:80]),
			"no signature":       record.VerifyApproval(keys, "acme/toy", "wc-3", sha("1"), ""),
		} {
			if holds {
				t.Errorf("it holds for %s", name)
			}
		}
	}
}

func TestAnApprovalForTestsIsAnApprovalButNotTheOtherWayRound(t *testing.T) {
	owner := recordtest.NewKey(t)
	keys := recordtest.Public(owner)
	plain, err := record.SignApproval(owner, "acme/toy", "wc-3", sha("1"))
	testkit.Must(t, err)
	forTests, err := record.SignTestsApproval(owner, "acme/toy", "wc-3", sha("1"))
	testkit.Must(t, err)
	if !record.VerifyApproval(keys, "acme/toy", "wc-3", sha("1"), forTests) || !record.VerifyTestsApproval(keys, "acme/toy", "wc-3", sha("1"), forTests) {
		t.Error("the approval for tests does not verify")
	}
	if record.VerifyTestsApproval(keys, "acme/toy", "wc-3", sha("1"), plain) || record.VerifyApproval(keys, "acme/toy", "wc-3", sha("2"), forTests) {
		t.Error("a signature holds for more than it signs")
	}
}
