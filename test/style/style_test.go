// Package style holds the project's own code to the rules that no linter has.
package style

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"landbot/test/testkit"
)

// hidesAStep reports whether an if header does more than get the value that its condition tests.
func hidesAStep(statement *ast.IfStmt) bool {
	assignment, assigns := statement.Init.(*ast.AssignStmt)
	if !assigns {
		return statement.Init != nil
	}
	if assignment.Tok == token.DEFINE {
		return false
	}
	_, calls := assignment.Rhs[0].(*ast.CallExpr)
	last, named := assignment.Lhs[len(assignment.Lhs)-1].(*ast.Ident)
	if len(assignment.Rhs) > 1 || !calls || !named {
		return true
	}
	tested := false
	ast.Inspect(statement.Cond, func(node ast.Node) bool {
		name, isName := node.(*ast.Ident)
		tested = tested || isName && name.Name == last.Name
		return !tested
	})
	return !tested || len(assignment.Lhs) == 1 && !strings.HasSuffix(strings.ToLower(last.Name), "err")
}

// hiddenSteps lists where a file's if headers hide a step.
func hiddenSteps(tb testing.TB, path string, source []byte) []token.Position {
	tb.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	testkit.Must(tb, err)
	var found []token.Position
	for node := range ast.Preorder(file) {
		if statement, isIf := node.(*ast.IfStmt); isIf && hidesAStep(statement) {
			found = append(found, files.Position(statement.Pos()))
		}
	}
	return found
}

func TestWhatCountsAsAHiddenStep(t *testing.T) {
	for header, hidden := range map[string]bool{
		"err := f(); err != nil":       false,
		"err = f(); err != nil":        false,
		"a.b, err = f(); err != nil":   false,
		"state = queued; observe":      true,
		"n++; n > 3":                   true,
		"f(); done":                    true,
		"a = append(a, b); len(a) > 1": true,
		"a, err = b, f(); err != nil":  true,
		"a, _ = f(); a > 1":            true,
	} {
		source := "package p\nfunc f() { if " + header + " {} }"
		if got := len(hiddenSteps(t, "p.go", []byte(source))) > 0; got != hidden {
			t.Errorf("if %s: hidden is %t, want %t", header, got, hidden)
		}
	}
}

func TestNoStepHidesInAnIfHeader(t *testing.T) {
	root := testkit.Root()
	testkit.Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && slices.Contains([]byte("._"), entry.Name()[0]):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go"):
			return nil
		}
		source, err := os.ReadFile(path)
		for _, position := range hiddenSteps(t, path, source) {
			t.Errorf("%s: put this step on a line of its own, before the if", position)
		}
		return err
	}))
}
