package keys_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/record"
	"landbot/internal/record/keys"
	"landbot/test/recordtest"
	"landbot/test/testkit"
)

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if out, err := exec.Command(testkit.Program(t, program, "install OpenSSH's client"), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func TestRacingFirstUsesAgreeOnOnePrivateKey(t *testing.T) {
	dataDir := filepath.Join(t.TempDir(), "data")
	signers := make([]ssh.Signer, 8)
	var racing sync.WaitGroup
	for i := range signers {
		racing.Go(func() { signers[i], _ = keys.Signing("", dataDir) })
	}
	racing.Wait()
	kept, err := keys.Public(keys.DefaultPath(dataDir))
	testkit.Must(t, err)
	for _, signer := range signers {
		if signer == nil || !record.HasKey(kept, signer.PublicKey()) {
			t.Fatal("a caller got another key, or none")
		}
	}
	files, _ := os.ReadDir(dataDir)
	if info, _ := os.Stat(keys.DefaultPath(dataDir)); len(files) != 1 || info.Mode() != 0o600 {
		t.Errorf("%d files, mode %v", len(files), info.Mode())
	}
	run(t, "ssh-keygen", "-y", "-f", keys.DefaultPath(dataDir))
}

func TestAMissingOrDamagedKeyIsNeverReplaced(t *testing.T) {
	dir := t.TempDir()
	if _, err := keys.Signing(filepath.Join(dir, "absent"), dir); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("a missing key: %v", err)
	}
	testkit.Must(t, os.WriteFile(keys.DefaultPath(dir), []byte("damaged"), 0o600))
	if _, err := keys.Signing("", dir); err == nil || !strings.Contains(err.Error(), "not a usable OpenSSH key") {
		t.Errorf("a damaged key: %v", err)
	}
}

func TestKeyFilesSurviveAWindowsEditor(t *testing.T) {
	dir := t.TempDir()
	signer, err := keys.Signing("", dir)
	testkit.Must(t, err)
	private, _ := os.ReadFile(keys.DefaultPath(dir))
	for _, content := range [][]byte{private, ssh.MarshalAuthorizedKey(signer.PublicKey())} {
		saved := filepath.Join(dir, "saved")
		testkit.Must(t, os.WriteFile(saved, []byte("\uFEFF"+strings.ReplaceAll(string(content), "\n", "\r\n")), 0o600))
		if public, err := keys.Public(saved); err != nil || !record.HasKey(public, signer.PublicKey()) {
			t.Errorf("got %v, %v", public, err)
		}
	}
}

func TestPublicAndLockedKeysSignThroughTheAgent(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "s")
	agent := exec.Command(testkit.Program(t, "ssh-agent", "install OpenSSH's client"), "-D", "-a", socket)
	testkit.Must(t, agent.Start())
	t.Cleanup(func() { _, _ = agent.Process.Kill(), agent.Wait() })
	for range 500 {
		if connection, err := net.Dial("unix", socket); err == nil {
			_ = connection.Close()
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	for _, kind := range [][]string{{"ed25519"}, {"rsa", "-b", "2048"}} {
		file := filepath.Join(t.TempDir(), "key")
		run(t, "ssh-keygen", append([]string{"-q", "-N", "", "-f", file, "-t"}, kind...)...)
		for _, at := range []string{"", socket} {
			t.Setenv("SSH_AUTH_SOCK", at)
			if _, err := keys.Load(file + ".pub"); err == nil || !strings.Contains(err.Error(), "ssh-add") {
				t.Errorf("before ssh-add: %v", err)
			}
		}
		run(t, "ssh-add", file)
		run(t, "ssh-keygen", "-q", "-p", "-a", "1", "-N", "a passphrase", "-f", file)
		for _, name := range []string{file, file + ".pub"} {
			signer, err := keys.Load(name)
			testkit.Must(t, err)
			signature, err := record.SignApproval(signer, "acme/toy", "wc-3", "1")
			if err != nil || !record.VerifyApproval(recordtest.Public(signer), "acme/toy", "wc-3", "1", signature) {
				t.Errorf("%s does not sign: %v", name, err)
			}
		}
	}
}
