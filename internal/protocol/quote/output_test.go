package quote

import "testing"

func TestOutputCannotSteerATerminal(t *testing.T) {
	for output, want := range map[string]string{
		"ok\ttoy ünï\n": "ok\ttoy ünï\n",
		"\x1b[1;31mFAIL\x1b[0m \x1b[38:5:9mx\x1b(B\x1b[m":        "FAIL x",
		"\x1b]0;title\aa \x1b]8;;file:///a\x1b\\b\x1b]8;;\x1b\\": "a b",
		"\x1b]0;never ended\nthe next line\a":                    "0;never ended\nthe next line",
		"10%\r20%\r\ndone\x1b[2K\x1b":                            "10%\n20%\ndone",
		"a\x00\b\u009b\xff":                                      "a\uFFFD",
	} {
		if got := Output(output); got != want {
			t.Errorf("%q became %q, want %q", output, got, want)
		}
	}
}
