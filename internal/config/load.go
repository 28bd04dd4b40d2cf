package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// MaxBytes limits the config file, and each file that holds a secret.
const MaxBytes = 1 << 20

// Load reads the config file. Its error lists every problem, one a line, as file:line: message.
func Load(path string) (*Config, error) { return load(path, readConfig) }

// LoadAdminPort reads only where the admin port and its token are. So whoever operates a running
// server needs none of its other secrets.
func LoadAdminPort(path string) (*Config, error) { return load(path, readAdminPort) }

func load(path string, read func(*section) *Config) (*Config, error) {
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; write a config with `landbot init`, or name one with --config", err)
	} else if err != nil {
		return nil, err
	}
	return parseWith(path, data, os.Getenv, read)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if len(data) > MaxBytes {
		err = fmt.Errorf("%s is larger than %d MiB", path, MaxBytes>>20)
	}
	return data, errors.Join(err, file.Close())
}

// Parse is Load for a file's content. It still reads the files that hold secrets.
func Parse(path string, data []byte, getenv func(string) string) (*Config, error) {
	return parseWith(path, data, getenv, readConfig)
}

func parseWith(path string, data []byte, getenv func(string) string, read func(*section) *Config) (*Config, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	r := &reader{path: path, dir: filepath.Dir(absolute), getenv: getenv}
	// Text copied from a web page brings no-break spaces, which YAML takes for letters.
	root := r.document(bytes.ReplaceAll(data, []byte("\u00a0"), []byte(" ")))
	if root == nil {
		return nil, r.err()
	}
	c := read(r.value("", root.Line, root).section())
	if r.values > maxValues {
		r.problems = []problem{{root.Line, fmt.Sprintf("aliases expand to more than %d values", maxValues)}}
	}
	if len(r.problems) > 0 {
		return nil, r.err()
	}
	c.Path, c.SecretFiles = absolute, r.secretFiles
	return c, nil
}

// document returns the file's one document, or nil with a problem noted.
func (r *reader) document(data []byte) *yaml.Node {
	var root *yaml.Node
	loader, err := yaml.NewLoader(bytes.NewReader(data))
	for err == nil {
		var document yaml.Node
		if err = loader.Load(&document); err != nil || len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null" {
			continue
		}
		if root != nil {
			r.problems = append(r.problems, problem{document.Line, "a second YAML document starts here; the config is one document"})
			return nil
		}
		root = document.Content[0]
	}
	switch {
	case !errors.Is(err, io.EOF):
		r.problems = append(r.problems, syntaxProblem(err, data))
		return nil
	case root == nil:
		r.problems = append(r.problems, problem{1, "the file is empty; it needs at least repos"})
	}
	return root
}

func syntaxProblem(err error, data []byte) problem {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return problem{1, "not valid YAML: " + err.Error()}
	}
	line, message := load.Mark.Line, load.Message
	if line == 0 {
		line = 1 + bytes.Count(data[:min(load.Mark.Index, len(data))], []byte("\n"))
	}
	// The parser's own words would repeat the value, which may be a secret.
	if about := message + load.ContextMsg; strings.Contains(about, "anchor") || strings.Contains(about, "alias") {
		message = "a value that starts with * or & must be in quotes, unless it names an anchor"
	} else if load.ContextMark.Line > 0 && load.ContextMark.Line != line {
		message += fmt.Sprintf(" (%s from line %d)", load.ContextMsg, load.ContextMark.Line)
	}
	if lines := bytes.Split(data, []byte("\n")); line <= len(lines) {
		if text := lines[line-1]; bytes.Contains(text, []byte("${")) {
			message += "; inside { } or [ ], put ${NAME} in quotes"
		} else if bytes.HasPrefix(bytes.TrimLeft(text, " "), []byte("\t")) {
			message += "; indent with spaces, not tabs"
		}
	}
	return problem{line, "not valid YAML: " + message}
}

func (r *reader) err() error {
	const most = 100
	slices.SortStableFunc(r.problems, func(a, b problem) int { return a.line - b.line })
	var lines []string
	for _, p := range r.problems[:min(len(r.problems), most)] {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", r.path, p.line, p.message))
	}
	if len(r.problems) > most {
		lines = append(lines, fmt.Sprintf("%s: and %d more problems", r.path, len(r.problems)-most))
	}
	return errors.New(strings.Join(lines, "\n"))
}

var (
	hostName  = regexp.MustCompile(`^[\w.:\[\]-]+$`)
	forgeName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)
)

func readAdminPort(s *section) *Config {
	c := &Config{AdminListen: s.get("admin_listen").address("127.0.0.1:8081"), DataDir: s.get("data_dir").file("landbot-data")}
	c.AdminToken, _ = s.secret("admin_token")
	return c
}

func readConfig(s *section) *Config {
	c := readAdminPort(s)
	c.Listen, c.PublicURL = s.get("listen").address("127.0.0.1:8080"), s.get("public_url").url("")
	c.AdminHosts = each(s.get("admin_hosts"), func(v value) string { return v.matching(hostName, "a host's name, without a scheme or path") })
	c.AdminAsks = s.get("admin_auth").oneOf("always", "remote") == "always"
	c.SigningKeyFile = s.get("signing_key_file").file("")
	c.RetiredKeys, c.TrustedKeys = each(s.get("retired_keys"), value.publicKey), each(s.get("trusted_keys"), value.publicKey)
	c.Poll, c.Notify = s.get("poll").duration(30*time.Second), each(s.get("notify"), readSink)
	c.Forges = readForges(s.get("forges").section())
	var database value
	c.Database, database = s.secret("database")
	if c.Database != "" && !hasScheme(string(c.Database), "postgres", "postgresql") {
		database.fail("must be a URL that starts with postgres://; leave it out for SQLite")
	}
	if c.SigningKeyFile != "" {
		s.r.secretFiles = append(s.r.secretFiles, c.SigningKeyFile)
	}
	if c.Listen == c.AdminListen && !strings.HasSuffix(c.Listen, ":0") {
		s.get("admin_listen").fail("must differ from listen, which the forge can reach")
	}
	repos := s.get("repos")
	forges := slices.Sorted(maps.Keys(c.Forges))
	c.Repos = each(repos, func(v value) Repo { return readRepo(v.section(), forges) })
	if len(c.Repos) == 0 {
		repos.fail("must list at least one repository")
	}
	s.finish()
	return c
}

func (v value) address(fallback string) string {
	address := v.text(fallback)
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || strings.ContainsAny(host, "/ ") {
		v.fail("must be host:port, such as %s", fallback)
	}
	return address
}

func hasScheme(address string, schemes ...string) bool {
	scheme, rest, _ := strings.Cut(address, "://")
	return rest != "" && slices.Contains(schemes, strings.ToLower(scheme))
}

func (v value) url(fallback string) string {
	address := v.text(fallback)
	parsed, err := url.Parse(address)
	switch {
	case address == "":
	case err != nil || !hasScheme(address, "http", "https") || parsed.Host == "" || strings.ContainsAny(address, "?#"):
		v.fail("must be a URL such as https://git.example.com")
	case parsed.User != nil:
		v.fail("must not hold a user or password")
	}
	return strings.TrimRight(address, "/")
}

func readSink(v value) Sink {
	s := v.section()
	defer s.finish()
	address, at := s.secret("url")
	sink := Sink{URL: address, Command: s.get("command").text("")}
	if (at.present() && !at.blank()) == (sink.Command != "") && !s.broken {
		s.fail("needs either url or command")
	} else if address != "" && !hasScheme(string(address), "http", "https") {
		at.fail("must start with http:// or https://")
	}
	return sink
}
