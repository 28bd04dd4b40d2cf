package bench

import (
	"fmt"
	"path/filepath"
	"testing"

	"landbot/test/testkit"
)

func TestCheckAndLandLeaveTheMirrorPacked(t *testing.T) {
	t.Parallel()
	w, epics := crowd(t, nil, newFiles("e", 2))
	w.Run(0, "check", "--remote", w.Remote, epics[0].Line())
	mirrors, err := filepath.Glob(filepath.Join(w.DataDir(), "remotes/*/mirror.git"))
	testkit.Must(t, err)
	mirror := testkit.GitAt(t, mirrors[0])
	for i, command := range []string{"check", "land"} {
		litter := testkit.Files{}
		for n := range 1500 {
			litter[fmt.Sprint(n)] = fmt.Sprint(command, n)
		}
		mirror.Run("config", "fastimport.unpackLimit", "10000")
		importCommits(t, mirror, commit{"litter", string(w.Main()), litter})
		before := mirror.Run("count-objects")
		w.Run(0, command, "--remote", w.Remote, epics[i].Line())
		var many, left int
		_, _ = fmt.Sscan(before, &many)
		_, err := fmt.Sscan(mirror.Run("count-objects"), &left)
		if err != nil || many < len(litter) || left > 0 {
			t.Errorf("%s left %d of %d loose objects (%v)", command, left, many, err)
		}
	}
}
