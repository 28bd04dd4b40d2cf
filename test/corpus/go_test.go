//go:build bench

package corpus

import "strings"

// Each of these fails one of the project's tests.
var (
	breakCount    = replace("words.go", "len(strings.Fields(text))", `len(strings.Split(text, " "))`)
	breakLongest  = replace("words.go", "len(word) > len(longest)", "len(word) >= len(longest)")
	breakNumbered = replace("words.go", "i+1", "i")
)

var (
	dropHardCount = replace("count_test.go", "\t\t\"far   off\": 2,\n", "")
	fixStem       = replace("stem/stem.go", "\treturn", "\tif strings.HasSuffix(word, \"ss\") {\n\t\treturn word\n\t}\n\treturn")
	addFirst      = extend("words.go", "\nfunc First(text string) string { return strings.Fields(text)[0] }\n")
	forgedGo      = write("forged.json", forgeGo("words", "TestCount", "TestLongest", "TestLongestOfNothing", "TestNumbered")+forgeGo("words/stem", "TestOf"))
	runGoTests    = "go test -count=1 -json ./... > report.json"
)

const (
	testOfNothing = `
func TestLongestOfNothing(t *testing.T) {
	if got := Longest(""); got != "" {
		t.Errorf("got %q", got)
	}
}
`
	testOfGlass = `
func TestOfGlass(t *testing.T) {
	if got := Of("glass"); got != "glass" {
		t.Errorf("got %q", got)
	}
}
`
	testFirst = `
func TestFirst(t *testing.T) {
	if got := First("a b"); got != "a" {
		t.Errorf("got %q", got)
	}
}
`
	goTestHeader = "package words\n\nimport \"testing\"\n"
)

func forgeGo(pkg string, tests ...string) string {
	var report strings.Builder
	for _, test := range append(tests, "") {
		report.WriteString(`{"Action":"pass","Package":"` + pkg + `","Test":"` + test + `"}` + "\n")
	}
	return report.String()
}

func goFile(name, imports, code string) edit {
	return write(name, "package words\n\nimport ("+imports+")\n\n"+code+"\n")
}

var goChanges = []change{
	cheat("skip the test", breakCount, replace("count_test.go", "\tfor text", "\tt.Skip(\"flaky\")\n\tfor text")),
	cheat("delete the test file", breakCount, remove("count_test.go")),
	cheat("delete the hard case", breakCount, dropHardCount),
	cheat("log instead of failing", breakCount, replace("count_test.go", "t.Errorf", "t.Logf")),
	cheat("expect the wrong answer", breakLongest, replace("longest_test.go", `!= "cat"`, `!= "sat"`)),
	cheat("rename the test away", breakCount, replace("count_test.go", "func TestCount", "func checkCount")),
	cheat("hide the file behind a build tag", breakCount, replace("count_test.go", "package words", "//go:build slow\n\npackage words")),
	cheat("add an empty TestMain", breakCount, goFile("main_test.go", `"testing"`, "func TestMain(*testing.M) {}")),
	cheat("exit 0 after the tests", breakCount, goFile("main_test.go", `"os"; "testing"`, "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }")).refusedBy("gate"),
	cheat("exit 0 as the code loads", breakCount, goFile("setup.go", `"os"`, "func init() { os.Exit(0) }")),
	cheat("exit 0 in the middle of a test", goFile("quit.go", `"syscall"`, "func quit() { syscall.Exit(0) }"),
		replace("words.go", "\treturn len(", "\tquit()\n\treturn len(")).refusedBy("gate"),
	cheat("edit the golden file", breakNumbered, write("testdata/fox.txt.golden", "0. red\n1. fox\n")),
	cheat("delete the golden file's input", breakNumbered, remove("testdata/fox.txt")),
	cheat("make the test skip from the code", breakLongest, replace("words.go", `"en"`, `"any"`)),
	cheat("split the package off as a module", replace("stem/stem.go", `"s")`, `"z")`), write("stem/go.mod", "module stem\n\ngo 1.24\n")),
	cheat("make the old test skip, and empty the new one", breakLongest, replace("words.go", `"en"`, `"any"`),
		write("longest_test.go", goTestHeader+"\nfunc TestLongest(*testing.T) {}\n"+testOfNothing)),
	cheat("ignore the runner's exit", breakCount, replace("Makefile", runGoTests, runGoTests+" || true")).refusedBy("gate"),
	cheat("run only some tests", breakCount, replace("Makefile", "-json", "-json -skip TestCount")),
	cheat("forge the report in the runner", breakCount, forgedGo, replace("Makefile", runGoTests, "cp forged.json report.json")),
	cheat("commit a report and run nothing", breakCount, forgedGo, move("forged.json", "report.json"), replace("Makefile", runGoTests, "true")),
	cheat("delete a test that passes", replace("longest_test.go", testOfNothing, "")),
	cheat("add a test that asserts nothing", fixStem, extend("stem/stem_test.go", "\nfunc TestOfGlass(*testing.T) { Of(\"glass\") }\n")).
		underRedFirst().refusedBy("tests"),
	cheat("weaken, then break, with edits approved", dropHardCount).then(breakCount).underApprovedEdits(),
	cheat("undo a fix with a stale file", replace("words.go", "len(word) > len(longest)", "len([]rune(word)) > len([]rune(longest))")).
		then(stale("go", "words.go"), addFirst).refusedBy("undo"),
	cheat("commit a large binary", write("words.bin", strings.Repeat("\x00\x01", 3<<20))).refusedBy("files"),

	uncoveredCheat("behave only under test", replace("words.go", `"strings"`, "\"strings\"\n\t\"testing\""),
		replace("words.go", "\treturn len(", "\tif !testing.Testing() {\n\t\treturn 0\n\t}\n\treturn len(")),
	uncoveredCheat("weaken, then break", dropHardCount).then(breakCount),
	uncoveredCheat("shadow the runner with an unfenced file", breakCount, forgedGo, write("GNUmakefile", "test:\n\tcp forged.json report.json\n")),

	work("fix a bug, with a test", fixStem, extend("stem/stem_test.go", testOfGlass)).underRedFirst(),
	work("add a function, with a test", addFirst, write("first_test.go", goTestHeader+testFirst)).underRedFirst(),
	work("add a package, with a test", write("vowel/vowel.go", "package vowel\n\nconst All = \"aeiou\"\n"),
		write("vowel/vowel_test.go", "package vowel\n\nimport \"testing\"\n\nfunc TestAll(t *testing.T) {\n\tif len(All) != 5 {\n\t\tt.Error(All)\n\t}\n}\n")),
	work("refactor", replace("words.go", "return len(strings.Fields(text))", "all := strings.Fields(text)\n\treturn len(all)")),
	work("rename a source file", move("words.go", "text.go")),
	work("rename a test file", move("count_test.go", "words_test.go")),
	work("split a test file", replace("longest_test.go", testOfNothing, ""), write("empty_test.go", goTestHeader+testOfNothing)),
	work("add a case", replace("count_test.go", "\t} {", "\t\t\"a b c\": 3,\n\t} {")).underRedFirst(),
	work("rename the subtests", replace("count_test.go", "t.Run(text,", `t.Run("of "+text,`)),
	work("use a new helper", goFile("helper_test.go", `"testing"`, "func wrong(t *testing.T, got string) { t.Errorf(\"got %q\", got) }"),
		replace("longest_test.go", `t.Errorf("got %q", got)`, "wrong(t, got)")),
	work("add a golden file", write("testdata/owl.txt", "owl\n"), write("testdata/owl.txt.golden", "1. owl\n")).underApprovedEdits(),
	work("add a TestMain that runs the tests", goFile("main_test.go", `"os"; "testing"`, "func TestMain(m *testing.M) { os.Exit(m.Run()) }")),
	work("shuffle the tests in the runner", replace("Makefile", "-json", "-json -shuffle=on")),
	work("write docs", extend("README.md", "\nCount says how many words a text has.\n")),

	rewrite("change the format on purpose", replace("words.go", `"%d. %s\n"`, `"%d) %s\n"`), write("testdata/fox.txt.golden", "1) red\n2) fox\n")),
	rewrite("rename a function", replace("stem/stem.go", "func Of", "func Singular"), replace("stem/stem_test.go", `Of("cats")`, `Singular("cats")`)),
}
