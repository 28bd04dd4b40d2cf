package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"landbot/internal/land/sandbox/gateway"
)

const (
	homeInside = "/run/home"
	tempInside = "/tmp"
)

// systemPaths are shown, where the host has them. Most of /etc is left out: it holds credentials.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d", "/etc/localtime", "/etc/os-release",
	"/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/hosts", "/etc/protocols", "/etc/services",
}

// networkPaths let a command find and trust other hosts.
var networkPaths = []string{
	"/etc/resolv.conf", "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf",
	"/etc/ca-certificates", "/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem",
}

// ownMounts are made afresh for each run.
var ownMounts = []mount{
	{option: "--proc", inside: "/proc"},
	{option: "--dev", inside: "/dev"},
	{option: "--tmpfs", inside: tempInside},
	freshHome,
}

var freshHome = mount{option: "--tmpfs", inside: homeInside}

// mount is one piece of the file system that a command sees.
type mount struct {
	option string // bubblewrap's
	source string // on the host, free of symbolic links; empty for a fresh file system
	inside string
}

func (m mount) arguments() []string {
	if m.source == "" {
		return []string{m.option, m.inside}
	}
	return []string{m.option, m.source, m.inside}
}

// place is where the mount shows a host path that lies in its source.
func (m mount) place(path string) string { return m.inside + strings.TrimPrefix(path, m.source) }

// view lists the mounts of a run, each before those that lie below it. It reads the host
// anew each time, since a key may have been made or replaced since the last run.
func (s *Sandbox) view(j job) ([]mount, error) {
	shared, err := s.shared(j)
	if err != nil {
		return nil, err
	}
	hidden, err := resolveExisting("", s.hide)
	if err != nil {
		return nil, err
	}
	view := slices.Concat(ownMounts, shared)
	if j.Home != "" {
		view[slices.Index(view, freshHome)] = mount{"--bind", j.Home, homeInside}
	}
	if j.gateway != nil {
		program, err := os.Executable()
		if err != nil {
			return nil, err
		}
		view = append(view, mount{"--ro-bind", program, gateway.Program})
	}
	for _, m := range shared {
		if slices.ContainsFunc(ownMounts, func(own mount) bool { return own.inside == m.inside }) || m.source == "/" {
			return nil, fmt.Errorf("%s cannot be shared, as the sandbox has its own: name a folder below it", m.inside)
		}
		covers, err := cover(m, hidden)
		if err != nil {
			return nil, err
		}
		view = append(view, covers...)
	}
	slices.SortStableFunc(view, func(a, b mount) int { return cmp.Compare(a.inside, b.inside) })
	return slices.Compact(view), nil
}

// checkoutInside is where a command runs. Being the same each time, it also suits build caches.
const checkoutInside = "/checkout"

// shared lists what a command sees of the host.
func (s *Sandbox) shared(j job) ([]mount, error) {
	system := systemPaths
	if s.options.Network || j.gateway != nil {
		system = slices.Concat(systemPaths, networkPaths)
	}
	named, err := resolveExisting("--ro-bind", system)
	if err != nil {
		return nil, err
	}
	checkout, err := resolve("--bind", j.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot mount %s: %w", j.Dir, err)
	}
	// Not under its own path, which would show the folders of data_dir above it.
	checkout.inside = checkoutInside
	var writable []string
	if s.options.Cache != "" {
		writable = append(writable, s.options.Cache)
	}
	for _, path := range slices.Concat(s.options.Mounts, writable) {
		option := "--ro-bind"
		if slices.Contains(writable, path) {
			option = "--bind"
		}
		m, err := resolve(option, path)
		if err != nil {
			return nil, fmt.Errorf("cannot mount %s: %w", path, err)
		}
		named = append(named, m)
	}
	mounts := placed(named)
	for i, m := range mounts {
		if m.option == "--bind" && j.Cache != "" { // the cache is the only one that is writable
			mounts[i].source = j.Cache
		}
	}
	return append(mounts, checkout), nil
}

// placed deals with paths that go through symbolic links. Each mount appears where its path
// leads, and under its own name unless another mount already shows the link. A folder that so
// appears twice has the same mounts below it in both places.
func placed(named []mount) []mount {
	var mounts []mount
	for _, m := range named {
		mounts = append(mounts, mount{m.option, m.source, m.source})
		if slices.ContainsFunc(named, func(outer mount) bool { return below(m.inside, outer.inside) }) {
			continue
		}
		for _, inner := range named {
			if inner.source == m.source || below(inner.source, m.source) {
				mounts = append(mounts, mount{inner.option, inner.source, m.place(inner.source)})
			}
		}
	}
	return mounts
}

// cover lists the mounts that blank out whatever m would show of the hidden paths.
func cover(m mount, hidden []mount) ([]mount, error) {
	var covers []mount
	for _, secret := range hidden {
		if secret.source == m.source {
			return nil, fmt.Errorf("%s cannot be shared, as it holds landbot's config, keys or data", m.inside)
		}
		covered := slices.ContainsFunc(hidden, func(outer mount) bool {
			return below(secret.source, outer.source) && below(outer.source, m.source)
		})
		if covered || !below(secret.source, m.source) {
			continue
		}
		info, err := os.Stat(secret.source)
		if err != nil {
			return nil, err
		}
		inside := m.place(secret.source)
		if info.IsDir() {
			covers = append(covers, mount{option: "--tmpfs", inside: inside})
		} else {
			covers = append(covers, mount{"--ro-bind", os.DevNull, inside})
		}
	}
	return covers, nil
}

func resolve(option, path string) (mount, error) {
	inside, err := filepath.Abs(path)
	if err != nil {
		return mount{}, err
	}
	source, err := filepath.EvalSymlinks(inside)
	return mount{option, source, inside}, err
}

func resolveExisting(option string, paths []string) ([]mount, error) {
	var mounts []mount
	for _, path := range paths {
		m, err := resolve(option, path)
		if path == "" || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		mounts = append(mounts, m)
	}
	return mounts, nil
}

func below(path, folder string) bool { return strings.HasPrefix(path, folder+"/") }
