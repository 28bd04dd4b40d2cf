package stories

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"

	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/testkit"
	"landbot/test/world"
)

func lfsPointer(content string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(content)), len(content))
}

func TestGateSeesSubmodulesAndLFSFilesFromGitea(t *testing.T) {
	t.Parallel()
	gitea := giteatest.Shared(t)
	w := world.New(t, world.Options{Host: gitea, Policy: world.YAML{
		"rules": `[{paths: ["**"]}]`, "gate": `{command: "test -f lib/README.md && grep -x large src/a.bin", sandbox: none}`,
	}})
	pinned := w.Main()
	private := func() *giteatest.Repo {
		repo := gitea.NewPlainRepo(t, forgetest.Org, forgetest.RepoOptions{})
		repo.Call(t, giteatest.Admin, "PATCH", "", giteatest.JSON{"private": true}, nil)
		w.Work.Run("push", "-q", repo.CloneURL(giteatest.Admin), string(pinned)+":refs/heads/main")
		return repo
	}
	add := func(name string, repo *giteatest.Repo) {
		w.Work.Run("config", "--file", ".gitmodules", "submodule."+name+".path", name)
		w.Work.Run("config", "--file", ".gitmodules", "submodule."+name+".url", "../"+path.Base(repo.Name())+".git")
		w.Work.Run("update-index", "--add", "--cacheinfo", fmt.Sprintf("160000,%s,%s", pinned, name))
		w.Work.Run("checkout-index", name)
	}
	upload, err := http.NewRequest(http.MethodPut, fmt.Sprintf("%s/info/lfs/objects/%x/5", w.Remote, sha256.Sum256([]byte("large"))), strings.NewReader("large"))
	testkit.Must(t, err)
	uploaded, err := http.DefaultClient.Do(upload)
	testkit.Must(t, err)
	testkit.Must(t, uploaded.Body.Close())

	lib := private()
	add("lib", lib)
	w.Work.Commit("a submodule and an LFS file", files{".gitattributes": "*.bin filter=lfs -text\n", "src/a.bin": lfsPointer("large")})
	w.Work.Run("push", "-q", "origin", "main")
	lib.Rename(t, gitea.Unique("renamed"))

	good, dangling := w.Open(w.Epic("wc-1", nil)), w.Open(w.Epic("wc-2", files{"src/b.bin": lfsPointer("never uploaded")}))
	w.Start("claude/prying")
	add("secret", private())
	w.Work.Commit("another private repository", nil)
	prying := w.Open(w.Finish("wc-3"))
	w.Serve()
	for _, epic := range []*world.Epic{good, dangling, prying} {
		w.Ready(epic)
	}
	w.WantLanded(good)
	w.WantWords(w.WantRefused(dangling, "gate"), `the Git LFS file "src/b.bin" (the server has no such object)`)
	w.WantWords(w.WantRefused(prying, "gate"), `the submodule "secret" (its repository is not public`)
}
