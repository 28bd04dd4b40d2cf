package gitea_test

import (
	"testing"

	"landbot/internal/config"
	"landbot/internal/forge"
	"landbot/internal/forge/gitea"
	"landbot/test/forgetest"
	"landbot/test/giteatest"
)

func TestMain(m *testing.M) {
	defer giteatest.StopShared()
	m.Run()
}

func TestConformance(t *testing.T) {
	t.Parallel()
	forgetest.Conformance(t, giteatest.Shared(t), func(cfg config.Forge) (forge.Forge, error) { return gitea.New(cfg, nil) })
}

func TestContributor(t *testing.T) {
	t.Parallel()
	server := giteatest.Shared(t)
	forgetest.Contributing(t, server, server.Token, func(name string, token config.Secret) (forge.Contributor, error) {
		return gitea.Contribute(server.URL, name, token, nil)
	})
}
