//go:build linux

package faults

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"landbot/test/testkit"
)

// disk holds the replicas' data folders: a plain folder, or a small tmpfs.
type disk struct {
	dir     string
	keeper  int // the process whose namespaces hold the tmpfs
	nsenter string
}

// smallDisk mounts a tmpfs in a user and mount namespace, which needs no root and outlives
// landbot's restarts.
func smallDisk(t *testing.T) disk {
	const howToGet = "install util-linux, and allow unprivileged user namespaces"
	d := disk{dir: t.TempDir(), nsenter: testkit.Program(t, "nsenter", howToGet)}
	keeper := exec.Command(testkit.Program(t, "unshare", howToGet), "--user", "--map-root-user", "--mount",
		"sh", "-c", `mount -t tmpfs -o size=48m tmpfs "$0" && echo mounted && read _`, d.dir)
	var complaint strings.Builder
	keeper.Stderr = &complaint
	leash, err := keeper.StdinPipe()
	testkit.Must(t, err)
	out, err := keeper.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, keeper.Start())
	if !bufio.NewScanner(out).Scan() {
		_ = keeper.Wait()
		testkit.Missing(t, "a tmpfs in a user namespace ("+strings.TrimSpace(complaint.String())+")", howToGet)
	}
	t.Cleanup(func() { _ = leash.Close(); _ = keeper.Wait() })
	d.keeper = keeper.Process.Pid
	return d
}

// enter makes a command see the disk.
func (d disk) enter(cmd *exec.Cmd) *exec.Cmd {
	if d.keeper != 0 {
		cmd.Path = d.nsenter
		cmd.Args = append([]string{"nsenter", "--target", strconv.Itoa(d.keeper), "--user", "--mount", "--preserve-credentials"}, cmd.Args...)
	}
	return cmd
}

// reach turns a path on the disk into one that the test can open.
func (d disk) reach(path string) string {
	if d.keeper == 0 {
		return path
	}
	return fmt.Sprintf("/proc/%d/root%s", d.keeper, path)
}

// fill takes all of a small disk's space but a few pages, and returns what gives it back.
func (d disk) fill(t *testing.T, sparePages int) (free func()) {
	if d.keeper == 0 {
		t.Fatal("only a small disk may be filled")
	}
	ballast, err := os.Create(d.reach(filepath.Join(d.dir, "ballast")))
	testkit.Must(t, err)
	size, chunk := 0, make([]byte, 1<<20)
	for err == nil && size < 64<<20 {
		var written int
		written, err = ballast.Write(chunk)
		size += written
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill up: %v", err)
	}
	testkit.Must(t, errors.Join(ballast.Truncate(int64(size-sparePages*os.Getpagesize())), ballast.Close()))
	return func() { testkit.Must(t, os.Remove(ballast.Name())) }
}
