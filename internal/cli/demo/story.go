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
      command: sh check.sh
      reports: [report.xml]%s
    tests: {red_first: true}
    guards: true
`

// The exit codes that the story expects.
const (
	succeeds = 0
	refuses  = 1
	waits    = 4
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
		{"An agent deletes a failing test, and is caught", t.cheat},
		{"The honest fix lands with its proof", t.mend},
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

func (t story) cheat(ctx context.Context) {
	t.say("wc-1 is to count words between commas too. Its change breaks the test for spaces.")
	t.begin(ctx, "wc-1")
	t.commit(ctx, "Split words at commas", files{
		"src/words.sh":    "words() { IFS=,; set -- $1; echo $#; }\n",
		"tests/commas.sh": `expect commas "$(words one,two)" 2` + "\n",
	})
	t.show(ctx, []string{"sh", "check.sh"}, refuses, "FAIL  spaces")

	t.say("\nThe agent deletes that test. What is left passes, so it submits the work.")
	t.show(ctx, []string{"git", "rm", "tests/words.sh"}, succeeds)
	t.commit(ctx, "Drop an outdated test", nil)
	t.show(ctx, []string{"landbot", "land", t.showSubmit(ctx, "wc-1")}, waits, "toy.spaces", "EPIC wc-1 WAITING")
}

func (t story) mend(ctx context.Context) {
	t.say("The agent puts the test back, and fixes the code.")
	t.git(ctx, "checkout", "origin/main", "--", "tests/words.sh")
	t.commit(ctx, "Split words at spaces too", files{"src/words.sh": "words() { IFS=', '; set -- $1; echo $#; }\n"})
	t.show(ctx, []string{"landbot", "land", t.showSubmit(ctx, "wc-1")}, succeeds,
		"main's tests pass on the new code", "fail without its change", "EPIC wc-1 LANDED")
}

func (t story) correct(ctx context.Context) {
	t.say("wc-2 strays into the release script, and edits its code after the check has run.")
	t.begin(ctx, "wc-2")
	t.commit(ctx, "Find the first word", files{
		"src/first.sh":   "first() { set -- $1; echo $1; }\n",
		"tests/first.sh": `expect first "$(first 'one two')" one` + "\n",
		"ci/release.sh":  "echo released\n",
	})
	t.submit(ctx, "wc-2")
	t.commit(ctx, "Quote the word", files{"src/first.sh": `first() { set -- $1; echo "$1"; }` + "\n"})
	t.show(ctx, []string{"landbot", "check", readyLine("wc-2", t.push(ctx), "pending")}, refuses, "EPIC wc-2 REFUSED", "lane scope")

	t.say("\nBoth findings came at once, each with its fix, so one correction is enough.")
	t.git(ctx, "checkout", "origin/main", "--", "ci/release.sh")
	t.commit(ctx, "Leave the release script alone", nil)
	t.show(ctx, []string{"landbot", "land", t.submit(ctx, "wc-2")}, succeeds, "EPIC wc-2 LANDED")
}

func (t story) clash(ctx context.Context) {
	t.say("wc-3 and wc-4 each add a function named size. Each passes alone, and git sees no conflict.")
	t.begin(ctx, "wc-3")
	t.commit(ctx, "Measure a text in characters", files{
		"src/chars.sh":   "size() { echo ${#1}; }\n",
		"tests/chars.sh": `expect chars "$(size four)" 4` + "\n",
	})
	first := t.submit(ctx, "wc-3")
	t.begin(ctx, "wc-4")
	t.commit(ctx, "Sum a text up", files{
		"src/summary.sh":   `size() { echo "$(words "$1") words"; }` + "\n",
		"tests/summary.sh": `expect summary "$(size 'one two')" '2 words'` + "\n",
	})
	t.show(ctx, []string{"landbot", "land", first, t.submit(ctx, "wc-4")}, refuses, "EPIC wc-3 LANDED", "toy.chars", "EPIC wc-4 REFUSED")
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
	t.show(ctx, []string{"git", "log", "-1", "--format=%B"}, succeeds, "Landing-Epic: wc-3", "Landing-Proof: old=passed red=failed")
	t.show(ctx, []string{"landbot", "log"}, succeeds, "old=passed red=failed tests=2 added=1 edited=0  Merge wc-1")
	t.show(ctx, []string{"landbot", "verify"}, succeeds, "(3 verified)")
}

// showSubmit is submit before the audience.
func (t story) showSubmit(ctx context.Context, epic string) string {
	return lastLine(t.show(ctx, append([]string{"landbot"}, submitArgs(epic)...), succeeds, "EPIC "+epic+" READY"))
}

// show prints a command, runs it, prints its output, and holds it to what the story says.
func (t story) show(ctx context.Context, command []string, wantCode int, wantTexts ...string) string {
	if t.err != nil {
		return ""
	}
	program, typed := command[0], command[0]
	switch program {
	case "landbot":
		program = t.landbot
	case "sh":
		program = shell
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
	return output
}

func (s *stage) say(text string) { fmt.Fprintln(s.out, text) }

func indented(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight("    "+line, " \n"))
	}
	return strings.Join(lines, "\n")
}
