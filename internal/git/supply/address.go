package supply

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"landbot/internal/lazy"
)

var (
	errForeign   = errors.New("its URL is on another host, and landbot fetches only from this repository's")
	errMalformed = errors.New("its URL names no repository beside this one")
)

// longestName is in characters. As a count in plainName, it would cost megabytes at every start.
const longestName = 200

var (
	scpLike   = lazy.Regexp(`^((?:[^@/:]+@)?(\[[0-9A-Fa-f:]+\]|[A-Za-z0-9._-]+):/?)([^:/].*)$`)
	plainName = lazy.Regexp(`^[\pL\pN_.~+][\pL\pN_.~+@-]*$`)
)

// address is where a repository is. Its URL is the prefix, and then the names.
type address struct {
	scheme     string // "file" for a path, and "ssh" also for host:path
	host, port string
	prefix     string
	names      []string
}

func parseAddress(location string) (address, bool) {
	split := func(path string) []string { return strings.Split(strings.TrimRight(path, "/"), "/") }
	if rest, isPath := strings.CutPrefix(strings.TrimPrefix(location, "file://"), "/"); isPath {
		return address{scheme: "file", prefix: strings.TrimSuffix(location, rest), names: split(rest)}, true
	}
	scheme, rest, isURL := strings.Cut(location, "://")
	if !isURL {
		match := scpLike().FindStringSubmatch(location)
		if match == nil {
			return address{}, false
		}
		return address{scheme: "ssh", host: strings.ToLower(strings.Trim(match[2], "[]")), prefix: match[1], names: split(match[3])}, true
	}
	authority, rest, _ := strings.Cut(rest, "/")
	parsed, err := url.Parse(scheme + "://" + authority)
	if err != nil || parsed.Hostname() == "" || !slices.Contains([]string{"http", "https", "ssh", "git+ssh", "git"}, parsed.Scheme) {
		return address{}, false
	}
	port := parsed.Port()
	if port == map[string]string{"http": "80", "https": "443"}[parsed.Scheme] {
		port = ""
	}
	return address{scheme: parsed.Scheme, host: strings.ToLower(parsed.Hostname()), port: port, prefix: scheme + "://" + authority + "/", names: split(rest)}, true
}

func (a address) overHTTP() bool { return a.scheme == "http" || a.scheme == "https" }

func (a address) url() string { return a.prefix + strings.Join(a.names, "/") }

// key is the same for the spellings of one repository. On a disk, lib and lib.git may be two.
func (a address) key() string {
	if a.overHTTP() {
		return strings.TrimSuffix(a.url(), ".git")
	}
	return a.url()
}

// String is the repository as people call it.
func (a address) String() string {
	return strings.TrimSuffix(strings.Join(a.names[a.fixed():], "/"), ".git")
}

// fixed is how many leading names every sibling shares: all but the owner and the name, or on a
// disk all but the name.
func (a address) fixed() int {
	if a.scheme == "file" {
		return len(a.names) - 1
	}
	return max(0, len(a.names)-2)
}

// sibling finds the repository that a URL in a's .gitmodules means. The result is a with other last
// names, and takes nothing else from the URL, so no spelling can lead to another host, port,
// protocol or folder.
func (a address) sibling(written string) (address, error) {
	names, err := a.namesOf(written)
	if err != nil {
		return address{}, err
	}
	odd := func(name string) bool {
		return !plainName().MatchString(name) || utf8.RuneCountInString(name) > longestName || strings.Trim(name, ".") == ""
	}
	if len(names) != len(a.names) || !slices.Equal(names[:a.fixed()], a.names[:a.fixed()]) || slices.ContainsFunc(names[a.fixed():], odd) {
		return address{}, errMalformed
	}
	a.names = names
	return a, nil
}

func (a address) namesOf(written string) ([]string, error) {
	if strings.HasPrefix(written, "./") || strings.HasPrefix(written, "../") {
		return strings.Split(path.Join(strings.Join(a.names, "/"), written), "/"), nil
	}
	other, ok := parseAddress(written)
	switch {
	case !ok || other.scheme == "file" && a.scheme != "file":
		return nil, errMalformed
	case other.host != a.host || other.overHTTP() && a.overHTTP() && other.port != a.port:
		return nil, errForeign
	case a.overHTTP() && !other.overHTTP() && len(other.names) == 2:
		// A forge under a sub-path has none in its SSH addresses.
		return slices.Concat(a.names[:a.fixed()], other.names), nil
	}
	return other.names, nil
}

// declared is one submodule in .gitmodules.
type declared struct {
	url     string
	skipped bool // update = none; any other value is ignored
}

// declarations reads the settings of .gitmodules, by each submodule's path.
func declarations(settings map[string]string) map[string]declared {
	names := map[string]string{}
	for key, at := range settings {
		if name, found := strings.CutSuffix(key, ".path"); found && strings.HasPrefix(name, "submodule.") {
			names[at] = min(name, cmp.Or(names[at], name)) // of two for one path, always the same
		}
	}
	modules := map[string]declared{}
	for at, name := range names {
		modules[at] = declared{url: settings[name+".url"], skipped: settings[name+".update"] == "none"}
	}
	return modules
}
