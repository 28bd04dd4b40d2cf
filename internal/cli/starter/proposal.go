package starter

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"landbot/internal/config"
)

var systemBins = []string{"/usr/local/bin", "/usr/bin", "/bin"}

// propose joins the projects under one gate.
func propose(projects []project) config.Proposal {
	if len(projects) == 0 {
		projects = []project{makeProject}
	}
	proposal := config.Proposal{Setup: setupFor(projects), Command: commandFor(projects), Sandbox: sandboxFor(projects)}
	for _, p := range projects {
		if p.report != "" {
			proposal.Reports = append(proposal.Reports, path.Join(p.dir, p.report))
		}
		proposal.Fence = addNew(proposal.Fence, p.fromTop(p.fence)...)
		proposal.Manifests = addNew(proposal.Manifests, p.fromTop(p.manifests)...)
		proposal.Notes = addNew(proposal.Notes, p.notes...)
		if p.tool.missing != "" {
			proposal.Notes = addNew(proposal.Notes, p.tool.missing+" was not found here. Install it under /usr, or add it to mounts and PATH.")
		}
		if !p.tested {
			proposal.Notes = addNew(proposal.Notes, "No test was found. A run without tests fails, so the first epic must bring one.")
		}
	}
	return proposal
}

func (p project) fromTop(names []string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, path.Join(p.dir, name))
	}
	return paths
}

func (p project) inItsFolder(command string) string {
	if p.dir == "." {
		return command
	}
	return fmt.Sprintf("(cd %s && %s)", p.dir, command)
}

func setupFor(projects []project) []string {
	var lines []string
	for _, p := range projects {
		if p.setup == "" {
			continue
		}
		if len(lines) > 0 {
			lines[len(lines)-1] += " &&"
		}
		lines = append(lines, p.inItsFolder(p.setup))
	}
	return lines
}

func commandFor(projects []project) []string {
	if len(projects) == 1 && projects[0].dir == "." {
		return []string{projects[0].command}
	}
	// Each runs even if another has failed, so that every report is written.
	lines := []string{"failed=0"}
	for _, p := range projects {
		lines = append(lines, p.inItsFolder(p.command)+" || failed=1")
	}
	return append(lines, "exit $failed")
}

func sandboxFor(projects []project) config.Sandbox {
	sandbox := config.Sandbox{Env: map[string]string{}}
	var bins []string
	for _, p := range projects {
		sandbox.Mounts = addNew(sandbox.Mounts, p.tool.mounts...)
		if p.cache != "" {
			sandbox.Cache = p.cache
		}
		if p.tool.bin != "" && !slices.Contains(systemBins, p.tool.bin) {
			bins = addNew(bins, p.tool.bin)
		}
		maps.Copy(sandbox.Env, p.env)
	}
	if len(bins) > 0 { // a service's PATH seldom has what the admin's shell does
		sandbox.Env["PATH"] = strings.Join(slices.Concat(bins, systemBins), ":")
	}
	return sandbox
}

func addNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
