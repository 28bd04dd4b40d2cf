package secrets

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zricethezav/gitleaks/v8/detect"

	"landbot/internal/git"
	"landbot/internal/git/object"
	"landbot/test/testkit"
)

// The credentials are made up at run time, so that no scanner finds one in this file.

func noise(seed uint64, alphabet string, length int) string {
	random, text := rand.New(rand.NewPCG(seed, 0)), make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

const (
	hexDigits    = "0123456789abcdef"
	alphanumeric = hexDigits + "ghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func pat(seed uint64) string { return "ghp" + "_" + noise(seed, alphanumeric, 36) }

func pem(seed uint64) string {
	kind := "RSA PRIVATE" + " KEY-----\n"
	return "-----BEGIN " + kind + noise(seed, alphanumeric, 64) + "\n" + noise(seed+1, alphanumeric, 64) + "\n-----END " + kind
}

type branch struct {
	*testkit.Git
	t    *testing.T
	base object.ID
}

func newBranch(t *testing.T, onMain testkit.Files, options ...string) branch {
	g := testkit.NewGit(t, options...)
	base := g.Commit("start", onMain)
	g.Run("switch", "-qc", "epic")
	return branch{g, t, base}
}

func (b branch) scan() []Leak {
	b.t.Helper()
	leaks, err := scanBranch(b.t.Context(), git.Open(b.Dir), b.ID("HEAD"), b.base)
	testkit.Must(b.t, err)
	return leaks
}

func (b branch) want(leaks ...Leak) {
	b.t.Helper()
	if got := b.scan(); !slices.Equal(got, leaks) {
		b.t.Errorf("got  %+v\nwant %+v", got, leaks)
	}
}

func TestSecretThatALaterCommitRemovesIsFound(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		b := newBranch(t, testkit.Files{"app": "one\ntwo\n"}, "--object-format="+format)
		b.want()
		added := b.Commit("add", testkit.Files{"app": "one\ntwo\ntoken = " + pat(1) + "\n"})
		b.Commit("remove", testkit.Files{"app": testkit.Deleted})
		b.want(Leak{added, "app", 3, "github-pat"})
	}
}

func TestSecretAlreadyOnMainIsNotTheWorkers(t *testing.T) {
	old := strings.Repeat("filler\n", 20) + pat(1) + "\n" + pem(2)
	b := newBranch(t, testkit.Files{"edited": old, "moved": "a\n" + old, "windows": old})
	b.Commit("work", testkit.Files{
		"edited": "new\n" + old + "new\n", "moved": testkit.Deleted, "new name": "b\n" + old,
		"windows": strings.ReplaceAll(old, "\n", "\r\n"),
	})
	b.Run("switch", "-q", "main")
	b.base = b.Commit("more on main", testkit.Files{"later": pat(3)})
	b.Run("switch", "-q", "epic")
	b.Run("merge", "-q", "--no-edit", "main")
	b.want()
}

func TestPrivateKeyIsFoundEvenWhenOnlyItsBodyChanges(t *testing.T) {
	b := newBranch(t, testkit.Files{"old.pem": pem(1)})
	commit := b.Commit("keys", testkit.Files{"new.pem": "\n" + pem(3), "old.pem": pem(5), "store.p12": "\x30\x82"})
	b.want(Leak{commit, "new.pem", 2, "private-key"}, Leak{commit, "old.pem", 1, "private-key"}, Leak{commit, "store.p12", 0, "pkcs12-file"})
}

func TestNewValueBelowAnOldNameIsFound(t *testing.T) {
	b := newBranch(t, testkit.Files{"settings": "password =\n  ''\n"})
	commit := b.Commit("fill in", testkit.Files{"settings": "password =\n  '" + noise(7, alphanumeric, 24) + "'\n"})
	b.want(Leak{commit, "settings", 2, genericRule})
	forgetRules()
	b.want(Leak{commit, "settings", 2, genericRule})
}

func TestCommitMessageIsScanned(t *testing.T) {
	b := newBranch(t, nil)
	b.want(Leak{b.Commit("Fix\n\nI used "+pat(1), nil), "", 3, "github-pat"})

	b = newBranch(t, nil)
	b.Run("switch", "-q", "main")
	b.base = b.Commit("more on main", testkit.Files{"file": ""})
	b.Run("switch", "-q", "epic")
	b.Run("merge", "-q", "--no-ff", "-m", pat(2), "main")
	b.want(Leak{b.ID("HEAD"), "", 1, "github-pat"})
}

func TestWhatAMergeItselfAddsIsFound(t *testing.T) {
	for _, sides := range [][]string{{"a"}, {"a", "b"}} {
		b := newBranch(t, testkit.Files{"blob": "\x00\n"})
		var want []Leak
		for i, side := range sides {
			b.Run("switch", "-qc", side, "main")
			want = append(want, Leak{b.Commit(side, testkit.Files{side: pat(uint64(i))}), side, 1, "github-pat"})
		}
		b.Run("switch", "-q", "epic")
		b.Commit("work", testkit.Files{"work": ""})
		b.Run(append([]string{"merge", "-q", "--no-commit"}, sides...)...)
		merge := b.Commit("merge", testkit.Files{"blob": "\x00\n" + pat(8), "new": pat(9)})
		b.want(append(want, Leak{merge, "blob", 2, "github-pat"}, Leak{merge, "new", 1, "github-pat"})...)
	}
}

func TestNothingInTheRepositoryHidesASecret(t *testing.T) {
	b := newBranch(t, testkit.Files{
		".gitattributes":  "* -diff\n",
		".gitleaks.toml":  "[allowlist]\npaths = ['.*']\n",
		".gitleaksignore": "plain:github-pat:1\n",
	})
	files := testkit.Files{
		"plain": pat(1), "allowed": pat(2) + " # gitleaks:allow", "data.bin": "\x00\xff" + pat(3) + "\x00more",
		"logo.png": pat(4), "node_modules/x": pat(5), "gitleaks.toml": pat(6), ":odd\n\"näme": pat(7),
		"utf16": "\xff\xfe" + strings.Join(strings.Split(pat(8), ""), "\x00") + "\x00",
	}
	b.Commit("add", files)
	b.Run("update-index", "--add", "--cacheinfo", "160000,"+noise(1, hexDigits, 40)+",submodule")
	b.Run("commit", "-qm", "add a submodule")
	for _, leak := range b.scan() {
		delete(files, leak.Path)
	}
	for path := range files {
		t.Errorf("the secret in %q was missed", path)
	}
}

func TestSecretAcrossAPageBoundaryIsFoundOnce(t *testing.T) {
	b := newBranch(t, nil)
	lines := (pageSize - 100) / len("filler\n")
	commit := b.Commit("large", testkit.Files{
		"lines":    strings.Repeat("filler\n", lines) + pem(1) + strings.Repeat("filler\n", 2*lines) + pat(1),
		"one-line": strings.Repeat(" ", pageSize-20) + pat(2) + strings.Repeat(" ", pageSize),
	})
	b.want(Leak{commit, "lines", lines + 1, "private-key"}, Leak{commit, "lines", 3*lines + 5, "github-pat"}, Leak{commit, "one-line", 1, "github-pat"})
}

func TestConcurrentScansEachStopAtFiftyLeaks(t *testing.T) {
	b := newBranch(t, nil)
	tip := b.Commit("many", testkit.Files{"a": strings.Repeat(pat(1)+"\n", 30_000), "b": strings.Repeat("filler\n", 100_000)})
	var scans sync.WaitGroup
	for range 3 {
		scans.Go(func() {
			if leaks, err := scanBranch(t.Context(), git.Open(b.Dir), tip, b.base); err != nil || len(leaks) != 50 {
				t.Errorf("got %d leaks, %v", len(leaks), err)
			}
		})
	}
	scans.Wait()
}

func TestScanThatCannotFinishIsAnErrorAndNoPass(t *testing.T) {
	b := newBranch(t, nil)
	tip := b.Commit("work", testkit.Files{"file": "text"})
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := scanBranch(stopped, git.Open(b.Dir), tip, b.base); err == nil {
		t.Error("a cancelled scan passed")
	}
	blob := string(b.ID("HEAD:file"))
	testkit.Must(t, os.Remove(filepath.Join(b.Dir, ".git", "objects", blob[:2], blob[2:])))
	if _, err := scanBranch(t.Context(), git.Open(b.Dir), tip, b.base); err == nil {
		t.Error("a scan with a blob missing passed")
	}
}

func TestOrdinaryEvidenceRaisesNoAlarm(t *testing.T) {
	files := testkit.Files{}
	for i := range uint64(50) {
		sha, sum := noise(i, hexDigits, 40), sha256.Sum256([]byte{byte(i)})
		files["go.sum"] += fmt.Sprintf("github.com/sourcegraph/oauth2-api v1.%d.0 h1:%s\n", i, base64.StdEncoding.EncodeToString(sum[:]))
		files[fmt.Sprintf("runs/run-auth-%d.json", i)] = fmt.Sprintf(`{"epic": "auth-%d", "branch": "claude/api-keys", "head": %q,
			"session": "session_%s", "summary": "Search with sourcegraph", "base": %[2]q}`, i, sha, noise(i, alphanumeric, 24))
	}
	if folder, found := testkit.FindOutsideData("control-room"); found {
		testkit.Must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			files[strings.TrimPrefix(path, folder)] = string(content)
			return err
		}))
	}
	b := newBranch(t, nil)
	b.Commit("evidence", files)
	b.want()
}

// The keyword index narrows where each rule is tried, which must lose nothing.
func TestFindsWhatGitleaksOwnDetectorFinds(t *testing.T) {
	stock, err := detect.NewDetectorDefaultConfig()
	testkit.Must(t, err)
	word := func(length int) string { return noise(7, alphanumeric, length) }
	files := testkit.Files{
		"aws":          "id: AKIA" + noise(1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16),
		"generic":      "x\r\nDB_PASSWORD=" + word(24) + "\r\n",
		"next-line":    "client_secret =\n  '" + word(24) + "'\n",
		"named":        "DATADOG_APP = " + noise(1, hexDigits, 40),
		"slack":        "xox" + "b-1234567890-1234567890-" + word(24),
		"jwt":          "ey" + word(20) + ".ey" + word(30) + "." + word(20),
		"curl":         "curl https://example.invalid \\\n  -X POST \\\n  -H 'Authorization: Bearer " + word(30) + "'\n",
		"far-keyword":  "import airtable\n\n\n\nconnect('pat" + word(14) + "." + noise(1, hexDigits, 64) + "')",
		"secret.yaml":  "kind: Secret\nmetadata:\n  name: db\n" + "data:\n  login: " + word(24) + "\n",
		"nuget.config": `<add key="Password"` + "\n" + ` value="` + word(20) + `" />`,
		"sourcegraph":  "sgp" + "_" + noise(1, hexDigits, 40),
	}
	b := newBranch(t, nil)
	b.Commit("add", files)
	leaks := b.scan()
	for path, content := range files {
		findings := stock.Detect(detect.Fragment{Raw: content, FilePath: path}) //nolint:staticcheck // Detect takes no other type
		if len(findings) == 0 {
			t.Errorf("%s holds nothing for gitleaks", path)
		}
		for _, finding := range findings {
			if !slices.ContainsFunc(leaks, func(leak Leak) bool { return leak.Path == path && leak.Rule == finding.RuleID }) {
				t.Errorf("%s: missed %s", path, finding.RuleID)
			}
		}
	}
	for _, id := range append(wideRules, genericRule) {
		if _, found := stock.Config.Rules[id]; !found {
			t.Errorf("gitleaks no longer has the rule %s", id)
		}
	}
	for id, rule := range stock.Config.Rules {
		if rule.Regex != nil && len(rule.Keywords) == 0 {
			t.Errorf("%s has no keyword, so the index never picks it", id)
		}
	}
}

// scanBranch scans the commits that tip has and base lacks.
func scanBranch(ctx context.Context, repo *git.Repo, tip, base object.ID) ([]Leak, error) {
	brought, err := repo.Brought(ctx, base, tip)
	if err != nil {
		return nil, err
	}
	patches, err := repo.Patches(ctx, tip, brought)
	if err != nil {
		return nil, err
	}
	return Scan(ctx, repo, patches)
}
