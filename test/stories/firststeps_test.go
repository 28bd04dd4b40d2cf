package stories

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"landbot/test/forgetest"
	"landbot/test/giteatest"
	"landbot/test/testkit"
	"landbot/test/world"
)

// The two machines of the docs are one here. What runs "over ssh" has neither the config nor the secrets.
const secondMachine = `set -e
ssh() { shift; (cd / && unset LANDBOT_TOKEN LANDBOT_WEBHOOK_SECRET && "$@"); }
sudo() { shift 2; "$@"; }
`

func TestTheDocsCommandsLeadFromNothingToAGuardedMain(t *testing.T) {
	t.Parallel()
	gitea := giteatest.Shared(t)
	w := world.New(t, world.Options{Host: plainRepos{gitea}, NoWebhooks: true})
	testkit.Must(t, os.Remove(w.ConfigPath()))
	commands := documented(t, "docs/admin/gitea.md")
	if readme := documented(t, "README.md"); !slices.Equal(readme, commands) || len(commands) > 6 {
		t.Fatalf("the Gitea page has %q, and the README %q", commands, readme)
	}
	// Only the admin port, which the docs leave at its default, must differ from test to test.
	commands = slices.Insert(commands, 1, "echo admin_listen: "+w.AdminListen+" >> landbot.yaml")
	commands[len(commands)-1] = "exec " + commands[len(commands)-1]
	script := strings.NewReplacer(
		"https://git.example.com", gitea.URL, "http://landbot.example.com:8080", "http://"+w.Listen,
		"/var/lib/gitea/data/gitea-repositories/acme/wordcount.git", w.GitDir(), "acme/wordcount", w.Name,
		"LANDBOT_TOKEN=…", "LANDBOT_TOKEN="+gitea.Token(giteatest.Bot), "LANDBOT_SETUP_TOKEN=…", "LANDBOT_SETUP_TOKEN="+gitea.Token(giteatest.Admin),
	).Replace(strings.Join(commands, "\n"))

	shell := exec.Command("bash")
	var said strings.Builder
	shell.Dir, shell.Stdin, shell.Stdout, shell.Stderr = w.Dir, strings.NewReader(secondMachine+"{\n"+script+"\n}\n"), &said, &said
	shell.Env = append(w.Command().Env, "PATH="+filepath.Dir(world.Landbot(t))+":"+os.Getenv("PATH"))
	testkit.Must(t, shell.Start())
	ended := make(chan error, 1)
	go func() { ended <- shell.Wait() }()
	t.Cleanup(func() {
		_ = shell.Process.Signal(syscall.SIGTERM) // it may have ended
		if err := <-ended; err != nil || t.Failed() {
			t.Errorf("the commands ended with %v:\n%s", err, &said)
		}
	})
	w.Until("the server", func() bool { return len(ended) > 0 || listens(w.AdminListen) })

	w.Start("wc-1")
	w.Work.Commit("work", files{"src/new": "1\n"})
	if _, err := w.Work.Try("push", "origin", "HEAD:main"); err == nil {
		t.Error("a worker can push to main")
	}
	w.WantWords(w.Submit(0, "wc-1", "--", "true").Stdout, "EPIC wc-1 LANDED")
	w.Work.Run("pull", "-q", "origin", "main")
	w.Work.Commit("past landbot", files{"src/new": "2\n"})
	if out, _ := w.Work.Command("push", w.CloneURL(giteatest.Bot), "HEAD:main").CombinedOutput(); !strings.Contains(string(out), "landing record") {
		t.Errorf("the hook does not refuse a push with landbot's own token:\n%s", out)
	}
}

// plainRepos makes repositories that nobody has prepared for landbot.
type plainRepos struct{ *giteatest.Server }

func (p plainRepos) NewRepo(tb testing.TB, options forgetest.RepoOptions) forgetest.HostedRepo {
	return p.NewPlainRepo(tb, forgetest.Org, options)
}

// documented is the commands of a page's block that begins with init, without their comments.
func documented(t *testing.T, page string) (commands []string) {
	text, err := os.ReadFile(filepath.Join(testkit.Root(), page))
	testkit.Must(t, err)
	block := regexp.MustCompile("(?s)```sh\n(landbot init .*?)```").FindSubmatch(text)
	if block == nil {
		t.Fatal(page, "has no such block")
	}
	for line := range strings.Lines(strings.ReplaceAll(string(block[1]), "\\\n", "")) {
		command, _, _ := strings.Cut(line, " #")
		commands = append(commands, strings.Join(strings.Fields(command), " "))
	}
	return commands
}

func listens(address string) bool {
	conn, err := net.Dial("tcp", address)
	return err == nil && conn.Close() == nil
}
