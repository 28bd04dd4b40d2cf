package hazard

import "testing"

func TestNoNewPathDiffersFromAnotherOnlyInCaseOrForm(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	branch, twins := files{"src/count": "", "src/other": "", composed: ""}, files{"a/X": "1", "a/x": "2", "D/f": "", "d/g": ""}
	check(t, Merge.Twins, table{
		"a file and the branch's":         {branch, files{"src/Count": ""}, "{src/Count src/count}"},
		"a folder, named once":            {branch, files{"Src/count": "", "Src/b": ""}, "{Src src}"},
		"a file and a folder":             {branch, files{"SRC": "", "src/Other/x": ""}, "{SRC src}"},
		"a folder and a file":             {branch, files{"src/Other/x": ""}, "{src/Other src/other}"},
		"two new files":                   {branch, files{"new/a": "", "new/A": ""}, "{new/a new/A}"},
		"another Unicode form":            {branch, files{decomposed: ""}, "{" + decomposed + " " + composed + "}"},
		"case beyond ASCII":               {branch, files{"CAF\u00c9": ""}, "{CAF\u00c9 " + composed + "}"},
		"a sign that is an ASCII letter":  {files{"k": ""}, files{"\u212a": ""}, "{\u212a k}"},
		"half of a folder is renamed":     {branch, files{"src/count": gone, "Src/count": ""}, "{Src src}"},
		"not another letter":              {branch, files{"cafe": ""}, ""},
		"not in another folder":           {branch, files{"lib/Count": ""}, ""},
		"not a file's rename":             {branch, files{"src/count": gone, "src/Count": ""}, ""},
		"not a folder's rename":           {branch, files{"src/count": gone, "src/other": gone, "Src/count": "", "Src/other": ""}, ""},
		"not the branch's own twins":      {twins, files{"a/x": "3", "a/y": "", "d/h": ""}, ""},
		"not when those move":             {twins, files{"a/X": gone, "a/x": gone, "b/X": "1", "b/x": "2"}, ""},
		"but when one meets an old path":  {files{"a/X": "", "a/x": "", "b/x": ""}, files{"a/X": gone, "a/x": gone, "b/X": ""}, "{b/X b/x}"},
		"but a new one across its halves": {twins, files{"d/f": ""}, "{d/f D/f}"},
	})
}
