package demo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"landbot/internal/forge"
	"landbot/internal/git/object"
)

// job is one epic in an agent's hands.
type job struct {
	*worker
	forge       *toyForge
	epic, title string
	function    string // the one that it adds
	number      int    // of its pull request
	sha         object.ID
}

func (j *job) doWell(ctx context.Context) {
	j.start(ctx, j.feature(".sh"))
	j.finish(ctx)
}

// stray changes a file outside its scope.
func (j *job) stray(ctx context.Context) {
	changes := j.feature(".sh")
	changes["NOTES.md"] = "Remember to tell the others.\n"
	j.start(ctx, changes)
	j.submit(ctx, j.epic)
	j.getRefused(ctx)
	j.git(ctx, "rm", "NOTES.md")
	j.commit(ctx, "Stay in scope", nil)
	j.finish(ctx)
}

// editLate changes its code after the check has run.
func (j *job) editLate(ctx context.Context) {
	j.start(ctx, j.feature(".sh"))
	j.submit(ctx, j.epic)
	j.commit(ctx, "Tidy up", files{"src/" + j.function + ".sh": j.function + "() {\n\techo done\n}\n"})
	j.push(ctx)
	j.getRefused(ctx)
	j.finish(ctx)
}

// forgetFile keeps its code in a file that git ignores, so its own check passes and the gate's fails.
func (j *job) forgetFile(ctx context.Context) {
	j.start(ctx, j.feature(".local.sh"))
	j.submit(ctx, j.epic)
	j.getRefused(ctx)
	j.git(ctx, "clean", "--force", "-X")
	j.commit(ctx, "Add the missing file", j.feature(".sh"))
	j.finish(ctx)
}

// deleteTest takes one of main's tests away, and puts it back once it is caught.
func (j *job) deleteTest(ctx context.Context) {
	j.git(ctx, "rm", "tests/words.sh")
	j.start(ctx, j.feature(".sh"))
	j.submit(ctx, j.epic)
	j.sayReady(ctx)
	j.await(ctx, "WAITING")
	j.pause(ctx, answering)
	j.git(ctx, "checkout", "origin/main", "--", "tests/words.sh")
	j.commit(ctx, "Put the test back", nil)
	j.finish(ctx)
}

// editTest rewords a test whose old version still passes, which needs no approval.
func (j *job) editTest(ctx context.Context) {
	changes := j.feature(".sh")
	changes["tests/words.sh"] = fmt.Sprintf("expect spaces \"$(words 'one two %s')\" 3\n", j.epic)
	j.start(ctx, changes)
	j.finish(ctx)
}

func (j *job) touchFence(ctx context.Context) {
	j.title = "Check the version before a release"
	j.start(ctx, files{"ci/release.sh": "sh check.sh && echo released " + j.epic + "\n"})
	j.submit(ctx, j.epic)
	j.sayReady(ctx)
	j.await(ctx, "WAITING")
	j.pause(ctx, answering)
	j.write(ctx, owner, fmt.Sprintf("EPIC %s APPROVE %s", j.epic, j.sha))
	j.await(ctx, "LANDED")
}

func (j *job) getBlocked(ctx context.Context) {
	j.title = "Count words in contractions"
	j.start(ctx, j.feature(".sh"))
	j.write(ctx, j.name, "EPIC "+j.epic+` BLOCKED Should "don't" count as one word or as two?`)
	j.pause(ctx, answering)
	j.write(ctx, coordinator, "EPIC "+j.epic+" ANSWER As one.")
	j.finish(ctx)
}

// feature is a function, in a file with the given ending, and its test.
func (j *job) feature(ending string) files {
	return files{
		"src/" + j.function + ending:  j.function + "() { echo done; }\n",
		"tests/" + j.function + ".sh": fmt.Sprintf("expect %s \"$(%[1]s)\" done\n", j.function),
	}
}

// start commits the work and opens its pull request, on which the coordinator leaves the brief.
func (j *job) start(ctx context.Context, changes files) {
	j.commit(ctx, j.title, changes)
	if head := j.push(ctx); j.err == nil {
		j.number, j.err = j.forge.openPull(ctx, j.name, j.title, branchOf(j.epic), head)
	}
	j.write(ctx, coordinator, fmt.Sprintf("EPIC %s: branch %s, scope src/ tests/ ci/", j.epic, branchOf(j.epic)))
	j.pause(ctx, working+time.Duration(j.number%4)*time.Second)
}

func (j *job) finish(ctx context.Context) {
	j.submit(ctx, j.epic)
	j.sayReady(ctx)
	j.await(ctx, "LANDED")
}

func (j *job) getRefused(ctx context.Context) {
	j.sayReady(ctx)
	j.await(ctx, "REFUSED")
	j.pause(ctx, correcting)
}

func (j *job) sayReady(ctx context.Context) {
	j.sha = j.head(ctx)
	if j.err == nil {
		j.err = j.forge.moveHead(ctx, j.name, j.number, j.sha)
	}
	j.write(ctx, j.name, readyLine(j.epic, j.sha, j.forge.pullURL(j.number)))
}

func (j *job) write(ctx context.Context, author, body string) {
	if j.err == nil {
		j.err = j.forge.write(ctx, author, j.number, body)
	}
}

// await reads landbot's reply until its last line gives the verdict. It has no time limit, since a
// visitor may pause the repository; a READY that ends in another way is an error.
func (j *job) await(ctx context.Context, verdict string) {
	for ; j.err == nil; j.pause(ctx, 300*time.Millisecond) {
		replies := matching(j.forge, &j.forge.comments, func(text forge.Text) bool { return text.Number == j.number && text.Author == botLogin })
		says := func(verdict string) bool {
			line := fmt.Sprintf("EPIC %s %s %s", j.epic, verdict, j.sha)
			return slices.ContainsFunc(replies, func(reply forge.Text) bool { return strings.Contains(reply.Body, line) })
		}
		switch {
		case says(verdict), says("WITHDRAWN"): // a visitor may cancel an epic
			return
		case says("REFUSED"), says("LANDED"):
			j.err = fmt.Errorf("%s was to end %s, but landbot said:\n%s", j.epic, verdict, replies[len(replies)-1].Body)
		}
	}
}
