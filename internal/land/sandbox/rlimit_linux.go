package sandbox

import "golang.org/x/sys/unix"

// setRlimits leaves alone what is zero, or lower already. Memory is a process's writable, private
// mappings: a limit on addresses would stop Go, Node and Java, which reserve far more than they use.
func setRlimits(pid int, memory, processes int64) error {
	for resource, most := range map[int]int64{unix.RLIMIT_DATA: memory, unix.RLIMIT_NPROC: processes} {
		if most == 0 {
			continue
		}
		var old unix.Rlimit
		if err := unix.Prlimit(pid, resource, nil, &old); err != nil {
			return err
		}
		if err := unix.Prlimit(pid, resource, &unix.Rlimit{Cur: min(old.Cur, uint64(most)), Max: min(old.Max, uint64(most))}, nil); err != nil {
			return err
		}
	}
	return nil
}
