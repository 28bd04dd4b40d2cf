package hazard

import "testing"

func TestNoNewLinkLeavesTheTree(t *testing.T) {
	branch := files{"src/deep/file": "", "src/top": "-> ..", "down": "-> src/deep", "etc": "-> /etc", "src/deep/up": "-> ../../x"}
	check(t, Merge.Escapes, table{
		"an absolute one":               {branch, files{"l": "-> /tmp"}, "{l /tmp false}"},
		"by dots":                       {branch, files{"src/l": "-> ./../..//x"}, "{src/l ./../..//x false}"},
		"out and in again":              {branch, files{"l": "-> ../toy/src"}, "{l ../toy/src false}"},
		"through a missing folder":      {branch, files{"l": "-> build/../.."}, "{l build/../.. false}"},
		"through a link that stays":     {branch, files{"l": "-> src/top/.."}, "{l src/top/.. false}"},
		"through a new link":            {branch, files{"here": "-> .", "l": "-> here/.."}, "{l here/.. false}"},
		"through one that leaves":       {branch, files{"l": "-> etc/hosts"}, "{l etc/hosts false}"},
		"into .git":                     {branch, files{"src/l": "-> ../.GIT/hooks"}, "{src/l ../.GIT/hooks true}"},
		"a file that becomes one":       {branch, files{"src/deep/file": "-> /tmp"}, "{src/deep/file /tmp false}"},
		"one that a move takes outside": {branch, files{"src/deep/up": gone, "up": "-> ../../x"}, "{up ../../x false}"},
		"a new target for an old one":   {branch, files{"etc": "-> /tmp"}, "{etc /tmp false}"},
		"a second one beside a move":    {branch, files{"etc": gone, "a": "-> /etc", "b": "-> /etc"}, "{b /etc false}"},
		"not up to the top":             {branch, files{"src/deep/l": "-> ../.."}, ""},
		"not back from a deep link":     {branch, files{"l": "-> down/../.."}, ""},
		"not to a missing file":         {branch, files{"l": "-> build/out", "m": "-> .github"}, ""},
		"not in a loop":                 {branch, files{"a": "-> b", "b": "-> a"}, ""},
		"not the branch's own, moved":   {branch, files{"etc": gone, "src/etc": "-> /etc"}, ""},
		"not a file with such a text":   {branch, files{"l": "/tmp"}, ""},
	})
}
