package oneshot

import "fmt"

// narrowest is the terminal's assumed width. A remark that wrapped could not be erased.
const narrowest = 79

// show puts a passing remark on the terminal's last line, in place of the one before. It must be
// cleared, with an empty one, before anything else is printed.
func (r *run) show(doing string) {
	if r.Terminal != nil {
		fmt.Fprintf(r.Terminal, "\r\x1b[K%.*s", narrowest, doing)
	}
}
