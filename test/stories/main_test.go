package stories

import (
	"flag"
	"log"
	"os"
	"testing"

	"landbot/test/giteatest"
	"landbot/test/githubtest"
	"landbot/test/world"
)

var github *githubtest.Server

func TestMain(m *testing.M) {
	// Stories often wait, so more of them run at once than there are cores. Many more would spend those on idle polls.
	if err := flag.Set("test.parallel", "4"); err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "landbot-github-")
	if err == nil {
		github, err = githubtest.Start(dir, githubtest.Options{})
	}
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	github.Stop()
	giteatest.StopShared()
	world.RemovePrograms()
	_ = os.RemoveAll(dir)
}

type story func(t *testing.T, w *world.World)

// onBoth plays a story on the GitHub fake and on real Gitea.
func onBoth(t *testing.T, options world.Options, play story) {
	t.Parallel()
	t.Run("github", func(t *testing.T) { play(t, onGitHub(t, options)) })
	t.Run("gitea", func(t *testing.T) { play(t, onGitea(t, options)) })
}

func onGitHub(t *testing.T, options world.Options) *world.World {
	t.Parallel()
	options.Host = github
	return world.New(t, options)
}

func onGitea(t *testing.T, options world.Options) *world.World {
	t.Parallel()
	options.Host = giteatest.Shared(t)
	return world.New(t, options)
}

func onPlainRemote(t *testing.T, entry world.YAML) *world.World {
	t.Parallel()
	return world.New(t, world.Options{Policy: entry})
}

func policy(entry world.YAML) world.Options { return world.Options{Policy: entry} }

// fake gives a story the GitHub fake's faults and counters.
func fake(w *world.World) *githubtest.Repo { return w.HostedRepo.(*githubtest.Repo) }
