package git

import (
	"fmt"
	"os"
	"testing"
	"time"

	"landbot/test/testkit"
)

func TestAGitThatHangsEndsAtItsDeadline(t *testing.T) {
	for name, hang := range map[string]call{
		"waiting for input": {args: []string{"cat-file", "--batch"}},
		// The shell ends with git, and leaves cat behind with git's output open.
		"with a child that outlives it": {args: []string{"hang"}, config: []string{"alias.hang=!exec 2>/dev/null; cat; true"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			silent, open, err := os.Pipe()
			testkit.Must(t, err)
			defer func() { _, _ = silent.Close(), open.Close() }()
			hang.stdin, hang.limit = silent, 200*time.Millisecond
			_, err = Open(testkit.NewGit(t).Dir).run(t.Context(), hang)
			if fmt.Sprint(err) != "git "+hang.args[0]+": it did not end within 200ms" {
				t.Errorf("got %v", err)
			}
		})
	}
}
