//go:build bench

package hook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"landbot/internal/git/object"
	"landbot/test/testkit"
)

// staged is a server that has the objects of n landings, as it does when its hook starts.
func staged(b *testing.B, n int) (hookOnce func(), verifyEach func()) {
	testkit.Program(b, "ssh-keygen", "install OpenSSH's client")
	s := newServer(b)
	chain := s.landings(n, s.root)
	s.takes(to(chain[n-1], "staging"))
	signers := filepath.Join(b.TempDir(), "signers")
	testkit.Must(b, os.WriteFile(signers, fmt.Appendf(nil, "landbot %s", ssh.MarshalAuthorizedKey(s.bot.PublicKey())), 0o600))
	verify := func(id object.ID) {
		s.bare.Run("-c", "gpg.ssh.allowedSignersFile="+signers, "verify-commit", string(id))
	}
	hookOnce = func() {
		if out, err := s.runHook(line(s.root, chain[n-1], "refs/heads/main")); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
	}
	return hookOnce, func() {
		for _, id := range chain {
			verify(id)
		}
	}
}

// medians runs the jobs in turn, so that a change of load meets each alike, and gives milliseconds.
func medians(rounds int, jobs ...func()) []float64 {
	times := make([][]float64, len(jobs))
	for range rounds {
		for i, job := range jobs {
			start := time.Now()
			job()
			times[i] = append(times[i], time.Since(start).Seconds()*1000)
		}
	}
	middle := make([]float64, len(jobs))
	for i := range jobs {
		middle[i] = slices.Sorted(slices.Values(times[i]))[rounds/2]
	}
	return middle
}

func BenchmarkHookOnOneLanding(b *testing.B) {
	hook, verify := staged(b, 1)
	ms := medians(101, hook, verify)
	b.ReportMetric(ms[0], "hook-ms")
	b.ReportMetric(ms[1], "verify-commit-ms")
	b.ReportMetric(ms[0]/ms[1], "x-verify-commit(max-1.5)")
	b.Logf("%.1f ms: %.2f times as long; at most 1.5 wanted", ms[0], ms[0]/ms[1])
}

func BenchmarkHookOn200Landings(b *testing.B) {
	hook, verify := staged(b, 200)
	ms := medians(5, hook, verify)
	b.ReportMetric(ms[0], "hook-ms")
	b.ReportMetric(ms[1], "verify-commit-loop-ms")
	b.ReportMetric(ms[1]/ms[0], "x-faster(min-40)")
	b.Logf("%.0f ms: %.0f times faster; at least 40 wanted", ms[0], ms[1]/ms[0])
}

func BenchmarkHookOn10000Landings(b *testing.B) {
	hook, _ := staged(b, 10000)
	ms := medians(3, hook)
	b.ReportMetric(ms[0], "hook-ms")
	b.ReportMetric(ms[0]/5000, "of-5s-budget")
	b.Logf("%.2f s: %.0f%% of the five seconds", ms[0]/1000, ms[0]/50)
}
