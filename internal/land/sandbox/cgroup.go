package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	cgroupRoot = "/sys/fs/cgroup"
	// ownLeaf is where landbot moves itself: a cgroup that shares out memory may hold no process.
	ownLeaf    = "landbot-itself"
	runCgroups = "landbot-run-"
	// commandLeaf keeps a command one level below its limits. It can mount its own cgroup, whose files its user owns.
	commandLeaf = "command"
)

var takingCgroup sync.Mutex

// delegatedCgroup readies the cgroup in which landbot was started to hold one for each run. It takes
// only a cgroup that it has to itself.
func delegatedCgroup() (string, error) {
	takingCgroup.Lock()
	defer takingCgroup.Unlock()
	memberships, _ := os.ReadFile("/proc/self/cgroup")
	_, path, found := strings.Cut("\n"+string(memberships), "\n0::")
	path, _, _ = strings.Cut(path, "\n")
	own := filepath.Join(cgroupRoot, path)
	taken := filepath.Base(own) == ownLeaf
	if taken {
		own = filepath.Dir(own)
	}
	controllers := words(own, "cgroup.controllers")
	switch {
	case !found || !slices.Contains(controllers, "memory") || !slices.Contains(controllers, "pids"):
		return "", errors.New("landbot has no cgroup v2 with the memory and pids controllers")
	case !taken && !slices.Equal(words(own, "cgroup.procs"), []string{strconv.Itoa(os.Getpid())}):
		return "", errors.New("landbot shares its cgroup with other processes")
	}
	leaf := filepath.Join(own, ownLeaf)
	err := os.MkdirAll(leaf, 0o755)
	if err == nil {
		err = set(leaf, "cgroup.procs", os.Getpid())
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(own, "cgroup.subtree_control"), []byte("+memory +pids"), 0)
	}
	if err != nil {
		return "", fmt.Errorf("landbot's cgroup is not delegated to it (%w)", err)
	}
	return own, nil
}

// confine sets a new cgroup's limits, and puts a process under them. Zero is no limit.
func confine(cgroup string, pid int, memory, processes int64) error {
	leaf := filepath.Join(cgroup, commandLeaf)
	err := os.Mkdir(leaf, 0o755)
	if memory > 0 {
		// The whole command ends, and not whichever of its processes the kernel picks.
		err = errors.Join(err, set(cgroup, "memory.max", memory), set(cgroup, "memory.oom.group", 1))
		if _, missing := os.Stat(filepath.Join(cgroup, "memory.swap.max")); missing == nil {
			err = errors.Join(err, set(cgroup, "memory.swap.max", 0))
		}
	}
	if processes > 0 {
		err = errors.Join(err, set(cgroup, "pids.max", processes))
	}
	return errors.Join(err, set(cgroup, "cgroup.max.descendants", 16), set(leaf, "cgroup.procs", pid))
}

func set[N int | int64](cgroup, file string, number N) error {
	return os.WriteFile(filepath.Join(cgroup, file), []byte(strconv.FormatInt(int64(number), 10)), 0)
}

func words(cgroup, file string) []string {
	content, _ := os.ReadFile(filepath.Join(cgroup, file))
	return strings.Fields(string(content))
}

// happened reports whether a file of events counts any of one kind.
func happened(cgroup, file, event string) bool {
	for pair := range slices.Chunk(words(cgroup, file), 2) {
		if pair[0] == event {
			return pair[len(pair)-1] != "0"
		}
	}
	return false
}

// removeCgroup waits a little for killed processes to be gone.
func removeCgroup(cgroup string) {
	var folders []string
	_ = filepath.WalkDir(cgroup, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			folders = append(folders, path)
		}
		return nil
	})
	deadline := time.Now().Add(drainTime)
	for _, folder := range slices.Backward(folders) {
		for errors.Is(syscall.Rmdir(folder), syscall.EBUSY) && time.Now().Before(deadline) {
			time.Sleep(10 * time.Millisecond)
		}
	}
}
