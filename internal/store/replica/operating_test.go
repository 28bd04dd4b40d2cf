package replica_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"landbot/internal/life"
	"landbot/internal/record/keys"
	"landbot/test/postgres"
	"landbot/test/testkit"
	"landbot/test/world"
)

func TestABackupOfARunningSQLiteServerCarriesOnInPostgres(t *testing.T) {
	database := postgres.URL(t)
	w := newWorld(t, "", nil)
	w.InstallHook()
	w.Serve()
	land(w, "wc-1")
	archive := strings.TrimSpace(w.Run(0, "backup").Stdout)
	w.WantWords(w.Run(2, "restore", "--force", archive).Stderr, "is running")
	since := w.Open(w.Epic("wc-2", nil))
	w.Ready(since)
	w.WantLanded(since)
	w.Stop()

	w.Set(world.YAML{"database": database, "data_dir": "moved"})
	w.WantWords(w.Run(0, "restore", "--input", archive).Stdout, "signing_key")
	if landings := w.Events(life.EventLanded); len(landings) != 1 {
		t.Errorf("the restored log has %d landings", len(landings))
	}
	w.Serve()
	land(w, "wc-3")
	w.WantLanded(since)
	w.WantReplies(since, 1)
	w.Verify()

	w.Run(0, "backup", "--output", "second.zip")
	w.Set(world.YAML{"data_dir": "a-third-machine"})
	w.WantWords(w.Run(2, "restore", "--force", "second.zip").Stderr, "is running on this database")
}

// This follows the steps in docs/operator/backup.md.
func TestTheSigningKeyRotatesUnderTheRealHook(t *testing.T) {
	w := newWorld(t, postgres.URL(t), nil)
	w.InstallHook()
	other := serve(t, w)
	w.Serve()
	land(w, "wc-1")
	oldKey := strings.TrimSpace(w.Run(0, "key").Stdout)
	signer, err := keys.Signing("", filepath.Join(w.Dir, "new"))
	testkit.Must(t, err)
	newKey := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
	reloads := 0
	reload := func() {
		reloads++
		w.Reload()
		w.Until("the reload", func() bool { return strings.Count(w.Log(), "config reloaded") == reloads })
	}

	// Trust both, everywhere.
	w.Set(world.YAML{"trusted_keys": "[" + oldKey + ", " + newKey + "]"})
	w.InstallHook()
	reload()
	testkit.Must(t, other.Process.Kill())
	w.Until("the repository moves", func() bool { return strings.Contains(w.Log(), "took repositories") })
	w.Stop()
	other = serve(t, w)

	// Switch one replica while the other still lands with the old key, and then the other.
	w.Set(world.YAML{"signing_key_file": "new/signing_key"})
	w.Serve()
	land(w, "wc-2")
	testkit.Must(t, other.Process.Kill())
	land(w, "wc-3")
	w.Verify()

	// Retire the old key from the hook.
	w.Set(world.YAML{"trusted_keys": "", "retired_keys": "[" + oldKey + "]"})
	w.InstallHook()
	land(w, "wc-4")
	w.Verify()
	if alerts := w.Events(life.EventUnrecorded); len(alerts) > 0 {
		t.Errorf("the audit reported %+v", alerts)
	}

	w.Stop()
	w.Set(world.YAML{"signing_key_file": ""})
	epic := w.Epic("wc-5", nil)
	if out := w.Finished(w.Command("land", "--remote", w.Server.Dir, epic.Line())); out.Code == 0 || !strings.Contains(out.Stdout+out.Stderr, "push is refused") {
		t.Errorf("with the retired key, land gave %+v", out)
	}
	w.WantOut(epic)
}
