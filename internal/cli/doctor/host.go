package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"landbot/internal/config"
	"landbot/internal/git"
	"landbot/internal/land/gate"
	"landbot/internal/record/keys"
	"landbot/internal/server/admin"
	"landbot/internal/store"
)

func gitVersion(ctx context.Context) Result {
	const check, fix = "git", "Install git 2.39 or later, and put it first on PATH."
	version, err := git.Version(ctx)
	if err != nil {
		return failed(check, "git does not run: "+err.Error(), fix)
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil || major < 2 || major == 2 && minor < 39 {
		return failed(check, version+" is older than 2.39", fix)
	}
	return passed(check, version)
}

func writable(path string) bool { return unix.Access(path, unix.R_OK|unix.W_OK) == nil }

func dataDir(dir string) Result {
	const check, fix = "data_dir", "Run doctor as landbot's user; give that user the folder, or set data_dir to another."
	existing := dir
	info, err := os.Stat(existing)
	for errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
		info, err = os.Stat(existing)
	}
	switch {
	case err != nil:
		return failed(check, err.Error(), fix)
	case !info.IsDir():
		return failed(check, existing+" is not a folder", "Move it away, or set data_dir to a folder.")
	case !writable(existing):
		return failed(check, existing+" is not writable", fix)
	case existing != dir:
		return passed(check, dir+" will be made at the first start")
	case info.Mode()&0o007 != 0:
		return warned(check, "other users can enter "+dir+", which holds the mirrors and the database", "chmod o-rwx "+dir)
	}
	return passed(check, dir+" is writable")
}

// exposed lets a file's group read it: that is how Kubernetes hands a secret to a user.
func exposed(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o026 != 0
}

// signingKey also returns the key, if it can be read.
func signingKey(cfg *config.Config) (ssh.PublicKey, []Result) {
	const check = "signing key"
	var results []Result
	path := cfg.SigningKeyFile
	if path == "" {
		if cfg.Database != "" {
			results = append(results, warned(check, "each replica would make a key of its own", "Give all replicas one signing_key_file."))
		}
		path = keys.DefaultPath(cfg.DataDir)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return nil, append(results, passed(check, path+" will be made on first use"))
		}
	}
	signer, err := keys.Load(path)
	if err != nil {
		return nil, append(results, failed(check, err.Error(), "Make "+path+" an OpenSSH private key that landbot's user can read."))
	}
	result := passed(check, ssh.FingerprintSHA256(signer.PublicKey()))
	if content, _ := os.ReadFile(path); exposed(path) && strings.Contains(string(content), "PRIVATE KEY") {
		result = failed(check, "other users can read or change "+path+", and so sign landings", "chmod 600 "+path)
	}
	return signer.PublicKey(), append(results, result)
}

func secretFiles(cfg *config.Config) []Result {
	var results []Result
	paths := slices.Clone(cfg.SecretFiles)
	if cfg.AdminToken == "" {
		path := admin.TokenPath(cfg.DataDir)
		paths = append(paths, path)
		if _, err := admin.Token(cfg); err != nil && !errors.Is(err, fs.ErrNotExist) {
			results = append(results, failed("admin token", err.Error(), "Delete "+path+": landbot makes a new one when it starts."))
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if path != cfg.SigningKeyFile && exposed(path) {
			results = append(results, warned("secret file", "other users can read or change "+path, "chmod 600 "+path))
		}
	}
	return results
}

func database(ctx context.Context, cfg *config.Config) Result {
	const check = "database"
	name, fix := "PostgreSQL", "Check that PostgreSQL runs, and the host, user, password and name in the config's database."
	if cfg.Database == "" {
		name = store.SQLitePath(cfg.DataDir)
		fix = "Give landbot's user the file. If it is damaged, run `landbot restore`, or delete it: landbot rebuilds from git and the forge."
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	probed, err := store.Probe(ctx, string(cfg.Database), cfg.DataDir)
	switch {
	case cfg.Database == "" && errors.Is(err, fs.ErrNotExist):
		return passed(check, name+" will be made at the first start")
	case err != nil:
		return failed(check, name+": "+err.Error(), fix)
	case cfg.Database == "" && !writable(name):
		return failed(check, name+" is not writable", fix)
	case probed.Schema > probed.Known:
		return failed(check, fmt.Sprintf("%s has schema %d, and this landbot knows only up to %d", name, probed.Schema, probed.Known), "Upgrade landbot.")
	case probed.Schema < probed.Known:
		return passed(check, fmt.Sprintf("%s answers; the next start takes it from schema %d to %d", name, probed.Schema, probed.Known))
	}
	return passed(check, fmt.Sprintf("%s answers, at schema %d", name, probed.Schema))
}

func sandboxes(cfg *config.Config) []Result {
	var results []Result
	for _, policy := range cfg.Repos {
		if !gate.NeedsSandbox(&policy) || policy.Sandbox.None {
			continue
		}
		if _, err := os.Stat(cmp.Or(gate.CacheCopies(&policy), policy.Sandbox.Cache)); err != nil {
			policy.Sandbox.Cache = "" // the trial would make it
		}
		for _, result := range trySandbox(cfg, &policy) {
			result.Subject = policy.Name
			results = append(results, result)
		}
	}
	return results
}

func trySandbox(cfg *config.Config, policy *config.Repo) []Result {
	shell, err := gate.NewShell(cfg, policy, os.TempDir())
	if err != nil {
		return []Result{failed("sandbox", strings.TrimPrefix(err.Error(), policy.Name+": "),
			"Install bubblewrap, let landbot's user create user namespaces, and check the gate's mounts and cache.")}
	}
	results := []Result{passed("sandbox", "bubblewrap runs a command")}
	for _, limit := range shell.Sandbox.Limits() {
		if limit.Set && !limit.Holds {
			results = append(results, warned("sandbox "+limit.Key, limit.Detail,
				"Give landbot a cgroup of its own, as with systemd's Delegate=yes. If the service has one, its log says at the start what holds there."))
		} else {
			results = append(results, passed("sandbox "+limit.Key, limit.Detail))
		}
	}
	return results
}
