package stories

import (
	"os"
	"path/filepath"
	"testing"

	"landbot/test/testkit"
	"landbot/test/world"
)

// No poll comes in time, so each command must wake the server when it ends.
func TestServerAnswersWhileFilesAreRebuilt(t *testing.T) {
	latch := filepath.Join(t.TempDir(), "latch")
	w := onGitHub(t, world.Options{Settings: world.YAML{"poll": "1h"}, Policy: world.YAML{
		"gate":       `{sandbox: none}`,
		"regenerate": `[{paths: [src/index], command: "until test -e ` + latch + `; do sleep 0.02; done; ls src | grep wc- >src/index"}]`,
	}})
	w.Serve()
	first := w.Open(w.Epic("wc-1", files{"src/wc-1": "", "src/index": "wc-1\n"}))
	second := w.Open(w.Epic("wc-2", files{"src/wc-2": "", "src/index": "wc-2\n"}))
	astray := w.Open(w.Epic("wc-3", files{"vault/key": "x"}))
	w.Ready(first)
	w.Hears(first, "QUEUED")
	w.Ready(second)
	w.Ready(astray)
	w.WantRefused(astray, "scope")

	testkit.Must(t, os.WriteFile(latch, nil, 0o600))
	w.WantLanded(second)
	if index := w.Server.Run("show", "main:src/index"); index != "wc-1\nwc-2" {
		t.Errorf("the index is %q", index)
	}
}
