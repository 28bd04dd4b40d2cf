package takeback

import (
	"slices"
	"strings"
	"testing"

	"landbot/internal/git/object"
)

const gone = "(absent)"

// version reads a file in which a bar ends a line. A leading +x makes it executable.
func version(content string) Version {
	if content == gone {
		return Version{Mode: object.ModeAbsent}
	}
	content, executable := strings.CutPrefix(content, "+x ")
	v := Version{Mode: object.ModeFile, ID: object.ID("id of " + content), Text: ReadText([]byte(strings.ReplaceAll(content, "|", "\n")))}
	if executable {
		v.Mode = object.ModeExecutable
	}
	return v
}

// steps go through the versions in turn. The last one is the merge.
func steps(versions ...string) (history []Step, merge Step) {
	for i := range versions[1:] {
		history = append(history, Step{Before: version(versions[i]), After: version(versions[i+1])})
	}
	return history[:len(history)-1], history[len(history)-1]
}

func TestAMergeTakesBackALandingOnlyByTakingBackAllOfIt(t *testing.T) {
	first, none := []int{0}, []int(nil)
	for rule, row := range map[string]struct {
		versions []string // before the landings, after each, and after the merge
		undone   []int
	}{
		"the old content again":                 {[]string{"a|bug|c", "a|fix|c", "a|bug|c"}, first},
		"with other edits":                      {[]string{"a|bug|c", "a|fix|c", "a|bug|c|more"}, first},
		"with edits right beside it":            {[]string{"a|bug|c", "a|fix|c", "x|bug|y"}, first},
		"saved with CRLF and a BOM":             {[]string{"bug|c|", "fix|c|", "\ufeffbug\r|c\r|"}, first},
		"indented anew":                         {[]string{"a|bug|c", "a|fix|c", "a|\tbug|c"}, first},
		"an edit elsewhere":                     {[]string{"a|bug|c", "a|fix|c", "a|fix|c|more"}, none},
		"a rewrite of the fix":                  {[]string{"a|bug|c", "a|fix|c", "a|better|c"}, none},
		"a part of the landing":                 {[]string{"bug|b|flaw", "fix|b|mend", "bug|b|mend"}, none},
		"the old line beside the new":           {[]string{"a|bug|c", "a|fix|c", "a|fix|bug|c"}, none},
		"only new line endings":                 {[]string{"a|bug|", "a|fix|", "a\r|fix\r|"}, none},
		"deleting an old file":                  {[]string{"a|c", "a|fix|c", gone}, none},
		"common lines hide nothing":             {[]string{"f|}|g", "f|}|if|}|g", "f|}|g|h|}"}, first},
		"added lines are dropped":               {[]string{"a|b|c", "a|check|b|c", "a|b|c|more"}, first},
		"added lines are rewritten":             {[]string{"a|b|c", "a|check|b|c", "a|test|b|c"}, none},
		"both append, and one entry is lost":    {[]string{"log", "log|mend the parser", "log|count words"}, first},
		"an appended entry is reworded":         {[]string{"log", "log|mend the parser", "log|parser: no crash"}, none},
		"many words go with their code":         {[]string{"a|b|c|d", "a|b|check it twice|c|d", "a|d"}, none},
		"added lines go with their code":        {[]string{"a|b|c|d", "a|b|check|c|d", "a|d"}, none},
		"added lines are indented":              {[]string{"a|b", "a|check it|b", "a|  check   it|b"}, none},
		"added lines move within the file":      {[]string{"a|b|c", "a|check|b|c", "a|b|c|check"}, none},
		"a removed line is back":                {[]string{"a|debug|b|c", "a|b|c", "a|debug|b|c|more"}, first},
		"a removed line is used elsewhere":      {[]string{"a|debug|b|c", "a|b|c", "a|b|c|debug"}, none},
		"a second copy of a line is lost":       {[]string{"unlock|a|b|c", "unlock|a|unlock|b|c", "unlock|a|b|c|more"}, first},
		"its first copy is removed":             {[]string{"unlock|a|b|c", "unlock|a|unlock|b|c", "a|unlock|b|c"}, none},
		"a new order is lost":                   {[]string{"a|use|lock|b|c", "a|lock|use|b|c", "a|use|lock|b|c|more"}, first},
		"a new indentation is lost":             {[]string{"if|ret|c", "if|  ret|c", "if|ret|c|more"}, first},
		"a new indentation is kept":             {[]string{"if|ret|c", "if|  ret|c", "if|  ret|c|more"}, none},
		"new line endings are lost":             {[]string{"a\r|", "a|", "a\r|"}, first},
		"a new file is deleted":                 {[]string{gone, "a|b", gone}, first},
		"a new file is rewritten":               {[]string{gone, "a|b", "c|d"}, none},
		"a new file is emptied":                 {[]string{gone, "a|b", ""}, none},
		"a deleted file is back":                {[]string{"a|b", gone, "a|b"}, first},
		"a deleted file is back, edited":        {[]string{"a|b", gone, "a|b|more"}, first},
		"its name serves a new file":            {[]string{"a|b", gone, "c|d"}, none},
		"an old binary file is back":            {[]string{"\x00a", "\x00b", "\x00a"}, first},
		"a binary file changes again":           {[]string{"\x00|a", "\x00|b", "\x00|a|c"}, none},
		"a new mode is lost":                    {[]string{"a", "+x a", "a|more"}, first},
		"a new mode is kept":                    {[]string{"a", "+x a", "+x a|more"}, none},
		"only the mode changes":                 {[]string{"bug", "fix", "+x fix"}, none},
		"the old content, in the new mode":      {[]string{"bug", "+x fix", "+x bug"}, first},
		"two landings at once":                  {[]string{"bug|b|flaw", "fix|b|flaw", "fix|b|mend", "bug|b|flaw|more"}, []int{0, 1}},
		"the older of two":                      {[]string{"bug|b|flaw", "fix|b|flaw", "fix|b|mend", "bug|b|mend"}, first},
		"one that was rewritten since":          {[]string{"a|bug", "a|fix", "a|better", "a|bug|more"}, first},
		"one whose file was deleted since":      {[]string{"a|bug", "a|fix", gone, "a|bug"}, first},
		"one of which nothing is left":          {[]string{"a|c", "a|x|c", "a|y|c", "a|y|c|more"}, none},
		"added lines that were rewritten since": {[]string{"a|c", "a|x|c", "a|y|c", "a|c|more"}, first},
		"deleting a file that was empty":        {[]string{"", "a", gone}, none},
		"restoring reverted work":               {[]string{"a|old", "a|new", "a|old", "a|new|more"}, none},
		"restoring a reverted file":             {[]string{gone, "a", gone, "a"}, none},
		"an edit after a revert":                {[]string{"a|old", "a|new", "a|old", "a|old|more"}, none},
		"a reverted landing is not blamed":      {[]string{"a|old", "a|new", "a|old", "a|old|x", "a|old"}, []int{2}},
		"restored work can be undone again":     {[]string{"a|old", "a|new", "a|old", "a|new", "a|old"}, []int{2}},
	} {
		if got := Undone(steps(row.versions...)); !slices.Equal(got, row.undone) {
			t.Errorf("%s: steps %v are undone, want %v", rule, got, row.undone)
		}
	}
}

func TestAStepThatIsKnownToBeARevertMayBeTakenBack(t *testing.T) {
	history, merge := steps("new", "old", "new")
	history[0].Revert = true
	if got := Undone(history, merge); len(got) > 0 {
		t.Errorf("steps %v are undone", got)
	}
}

func TestAFilePastTheLimitsHasNoLines(t *testing.T) {
	for content, readable := range map[string]bool{
		strings.Repeat("a\n", maxLines): true, strings.Repeat("a\n", maxLines+1): false,
		strings.Repeat("a", MaxBytes): true, strings.Repeat("a", MaxBytes+1): false,
	} {
		if got := ReadText([]byte(content)) != nil; got != readable {
			t.Errorf("%d bytes: readable is %t", len(content), got)
		}
	}
}

func TestLinesThatTurnUpInAnotherFileHaveMoved(t *testing.T) {
	const work = "func total() {|return sum(items)|}"
	for rule, row := range map[string]struct {
		file, other []string
		moved       bool
	}{
		"a new file's":                  {[]string{gone, work, gone}, []string{gone, work}, true},
		"into an old file, with edits":  {[]string{gone, work, gone}, []string{"x", "x|  return sum(items)"}, true},
		"those added to an old file":    {[]string{"a", "a|" + work, "a"}, []string{gone, work}, true},
		"as a later landing left them":  {[]string{gone, "draft", work, gone}, []string{gone, work}, true},
		"as a later one rewrote them":   {[]string{"a", "a|draft", "a|" + work, "a"}, []string{gone, work}, true},
		"not for a brace":               {[]string{gone, work, gone}, []string{gone, "other|}"}, false},
		"not if they were there before": {[]string{gone, work, gone}, []string{work, work + "|more"}, false},
		"not if old lines come back":    {[]string{"bug", work, "bug"}, []string{gone, work}, false},
	} {
		history, merge := steps(row.file...)
		_, other := steps(row.other...)
		moves := Moves{}
		lost := moves.Seek(history[0], merge)
		moves.See(other)
		if moves.Moved(lost) != row.moved {
			t.Errorf("%s: want moved to be %t", rule, row.moved)
		}
	}
}

func TestAStepCannotTakeBackWhatIsGoneAlready(t *testing.T) {
	for _, landed := range []string{"a|fix|c", "a|bug|check|c"} {
		history, _ := steps("a|bug|c", landed, gone)
		if _, merge := steps("a|bug|c|x", "a|bug|c|y"); Suspect(history, merge) {
			t.Errorf("%s is taken back twice", landed)
		}
	}
}
