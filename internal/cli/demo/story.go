package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const storyConfig = `repos:
  - name: ` + repoName + `
    rules: [{epic: "wc-*", paths: [src/, tests/]}]
    gate:
      command: sh check.sh%s
`

// The exit codes that the story expects.
const (
	succeeds = 0
	refuses  = 1
)

// story tells the acts through one worker's clone.
type story struct {
	*stage
	*worker
}

func (s *stage) tell(ctx context.Context) error {
	if err := s.createOrigin(ctx); err != nil {
		return err
	}
	settings := fmt.Sprintf(storyConfig, s.sandbox)
	if err := os.WriteFile(s.path(configName), []byte(settings), 0o600); err != nil {
		return err
	}
	t := story{s, s.newWorker(ctx, "clone")}
	s.say("landbot checks what coding agents say is ready, and lands it with a signed record.")
	s.say("Here it guards a toy repository, under this config:\n\n" + indented(settings))
	if s.sandbox == "" {
		s.say("\nThe gate runs workers' code under bubblewrap.")
	} else {
		s.say("\nBubblewrap does not work here, so the gate runs the toy's tests unconfined (sandbox: none).")
	}
	for i, act := range []struct {
		title string
		play  func(context.Context)
	}{
		{"The hook closes main to everything but landings", t.installHook},
		{"An epic lands", t.land},
		{"An epic is refused, and corrected", t.correct},
		{"Two green epics clash, and the gate catches it", t.clash},
		{"A direct push bounces", t.pushDirectly},
		{"Any clone can verify main, offline", t.verify},
	} {
		s.say(fmt.Sprintf("\n== %d. %s ==", i+1, act.title))
		act.play(ctx)
		if t.err != nil {
			return t.err
		}
	}
	return nil
}

func (t story) installHook(ctx context.Context) {
	t.show(ctx, []string{"landbot", "hook", "install", filepath.Join("..", originName)}, succeeds)
}

func (t story) land(ctx context.Context) {
	t.say("A worker finishes wc-1, records its passing check, and writes its READY line.")
	t.begin(ctx, "wc-1")
	t.commit(ctx, "Count characters", files{
		"src/chars.sh":   "chars() { echo ${#1}; }\n",
		"tests/chars.sh": `expect chars "$(chars four)" 4` + "\n",
	})
	t.show(ctx, []string{"landbot", "land", t.handOff(ctx, "wc-1")}, succeeds, "EPIC wc-1 LANDED")
}

func (t story) correct(ctx context.Context) {
	t.say("wc-2 strays into the release script, and edits its code after the check has run.")
	t.begin(ctx, "wc-2")
	t.commit(ctx, "Find the first word", files{
		"src/first.sh":   "first() { set -- $1; echo $1; }\n",
		"tests/first.sh": `expect first "$(first 'one two')" one` + "\n",
		"ci/release.sh":  "echo released\n",
	})
	t.record(ctx, "wc-2")
	t.commit(ctx, "Quote the word", files{"src/first.sh": `first() { set -- $1; echo "$1"; }` + "\n"})
	t.show(ctx, []string{"landbot", "check", readyLine("wc-2", t.push(ctx), "pending")}, refuses, "EPIC wc-2 REFUSED", "lane scope")

	t.say("\nBoth findings came at once, each with its fix, so one correction is enough.")
	t.git(ctx, "checkout", "origin/main", "--", "ci/release.sh")
	t.commit(ctx, "Leave the release script alone", nil)
	t.show(ctx, []string{"landbot", "land", t.handOff(ctx, "wc-2")}, succeeds, "EPIC wc-2 LANDED")
}

func (t story) clash(ctx context.Context) {
	t.say("wc-3 renames a function; wc-4 adds a call to the old name. Each passes alone, and git sees no conflict.")
	t.begin(ctx, "wc-3")
	t.commit(ctx, "Rename words to count_words", files{
		"src/words.sh":   "count_words() { set -- $1; echo $#; }\n",
		"tests/words.sh": `expect words "$(count_words 'one two three')" 3` + "\n",
	})
	rename := t.handOff(ctx, "wc-3")
	t.begin(ctx, "wc-4")
	t.commit(ctx, "Sum a text up", files{
		"src/summary.sh":   `summary() { echo "$(words "$1") words"; }` + "\n",
		"tests/summary.sh": `expect summary "$(summary 'one two')" '2 words'` + "\n",
	})
	t.show(ctx, []string{"landbot", "land", rename, t.handOff(ctx, "wc-4")}, refuses, "EPIC wc-3 LANDED", "FAIL  summary", "EPIC wc-4 REFUSED")
}

func (t story) pushDirectly(ctx context.Context) {
	t.begin(ctx, "shortcut")
	t.commit(ctx, "Skip the tests", files{"check.sh": "exit 0\n"})
	t.show(ctx, []string{"git", "push", "origin", "HEAD:main"}, refuses, "pre-receive hook declined")
}

func (t story) verify(ctx context.Context) {
	t.say("Each landing is a merge commit that carries its own signed record.")
	t.git(ctx, "checkout", "main")
	t.git(ctx, "pull", "--ff-only")
	t.show(ctx, []string{"git", "log", "-1", "--format=%B"}, succeeds, "Landing-Epic: wc-3")
	t.show(ctx, []string{"landbot", "verify"}, succeeds, "(3 verified)")
}

// handOff finishes an epic as the protocol asks, and returns its READY line.
func (t story) handOff(ctx context.Context, epic string) string {
	t.record(ctx, epic)
	return readyLine(epic, t.push(ctx), "pending")
}

// show prints a command, runs it, prints its output, and holds it to what the story says.
func (t story) show(ctx context.Context, command []string, wantCode int, wantTexts ...string) {
	if t.err != nil {
		return
	}
	program, typed := command[0], command[0]
	if program == "landbot" {
		program = t.landbot
	}
	for i, arg := range command[1:] {
		if strings.Contains(arg, " ") {
			arg = strconv.Quote(arg)
			if i > 1 {
				arg = "\\\n    " + arg
			}
		}
		typed += " " + arg
	}
	t.say("\n" + indented("$ "+typed))
	output, code, err := execute(ctx, t.worker.dir, program, command[1:]...)
	t.say(indented(output))
	t.err = err
	if err == nil && code != wantCode {
		t.err = fmt.Errorf("%s %s exited %d, not %d", command[0], command[1], code, wantCode)
	}
	for _, text := range wantTexts {
		if t.err == nil && !strings.Contains(output, text) {
			t.err = fmt.Errorf("%s %s did not print %q", command[0], command[1], text)
		}
	}
}

func (s *stage) say(text string) { fmt.Fprintln(s.out, text) }

func indented(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight("    "+line, " \n"))
	}
	return strings.Join(lines, "\n")
}
