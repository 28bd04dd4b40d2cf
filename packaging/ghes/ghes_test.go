//go:build linux

package ghes_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"landbot/internal/git/object"
	"landbot/test/recordtest"
	"landbot/test/testkit"
)

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// confine returns the shell words that run a program with root as its whole file system.
func confine(t *testing.T, root string) string {
	words := fmt.Sprintf("chroot '%s'", root)
	if os.Getuid() != 0 {
		words = fmt.Sprintf("bwrap --bind '%s' / --dev /dev", root)
	}
	if out, err := exec.Command("sh", "-c", words+" /bin/sh -c :").CombinedOutput(); err != nil {
		testkit.Missing(t, "a working chroot or bwrap", fmt.Sprintf("run as root, or install bubblewrap (%s)", out))
	}
	return words
}

func TestTheEnvironmentAloneJudgesARealPush(t *testing.T) {
	root := t.TempDir()
	archive, wrapperFile, _ := strings.Cut(run(t, "./build.sh", t.TempDir()), "\n")
	run(t, "tar", "-C", root, "-xzf", archive)
	// The server supplies /dev. Git names the quarantine by its path outside, which the link keeps valid.
	testkit.Must(t, os.WriteFile(filepath.Join(root, "dev", "null"), nil, 0o666))
	testkit.Must(t, os.MkdirAll(filepath.Join(root, filepath.Dir(root)), 0o755))
	testkit.Must(t, os.Symlink("/", filepath.Join(root, root)))

	work, bot := testkit.NewGit(t), recordtest.NewKey(t)
	base := work.Commit("root", nil)
	bare := filepath.Join(root, "toy.git")
	work.Run("clone", "-q", "--bare", ".", bare)
	server := fmt.Sprintf("#!/bin/sh\nexport GITHUB_REPO_NAME=%s\nexec %s /bin/sh -c 'cd /toy.git && exec /hook'\n", recordtest.Repo, confine(t, root))
	testkit.Must(t, os.WriteFile(filepath.Join(bare, "hooks", "pre-receive"), []byte(server), 0o755))
	wrapper, err := os.ReadFile(wrapperFile)
	testkit.Must(t, err)
	push := func(key string, id object.ID) (string, error) {
		edited := strings.Replace(string(wrapper), "signing_key=''", "signing_key='"+key+"'", 1)
		testkit.Must(t, os.WriteFile(filepath.Join(root, "hook"), []byte(edited), 0o755))
		return work.Try("push", bare, string(id)+":refs/heads/main")
	}

	key := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(bot.PublicKey())))
	direct := work.Commit("work", testkit.Files{"a": "1"})
	landing := recordtest.Land(t, work, bot, recordtest.Epic("main", direct), base)
	if out, err := push("", landing); err == nil || !strings.Contains(out, "landbot.key is empty") {
		t.Errorf("the unedited script: %v\n%s", err, out)
	}
	if out, err := push(key, direct); err == nil || !strings.Contains(out, string(direct)+": it has no landing record") {
		t.Errorf("a direct push: %v\n%s", err, out)
	}
	if out, err := push(key, landing); err != nil {
		t.Errorf("a landing: %v\n%s", err, out)
	}
}
