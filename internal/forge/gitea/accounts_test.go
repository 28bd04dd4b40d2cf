package gitea_test

import (
	"errors"
	"fmt"
	"testing"

	"landbot/internal/forge"
	"landbot/test/giteatest"
)

func TestAFormerLoginIsFollowedAndAPrivateOneIsNotFound(t *testing.T) {
	t.Parallel()
	server := giteatest.Shared(t)
	client := (&project{t: t, server: server}).withToken(server.Token(bot))
	former := server.FreshUser(t, "lead")
	want := forge.Account{Login: former + "-renamed", ID: server.AccountID(t, former)}
	server.RenameUser(t, former, want.Login)
	equal(t, "a former login", must(client.Account(t.Context(), former))(t), want)
	server.Call(t, admin, "PATCH", "/admin/users/"+want.Login, body{"login_name": want.Login, "visibility": "private"}, nil)
	_, err := client.Account(t.Context(), want.Login)
	equal(t, "a private account is not found", errors.Is(err, forge.ErrNotFound), true)
}

func TestNeitherActionsNorAnImportIsAGhost(t *testing.T) {
	client := offline(t, "https://git.example.invalid", "s")
	actions := must(client.Account(t.Context(), "gitea-actions"))(t)
	equal(t, "the id of Actions", actions.ID, -2)
	for author, want := range map[string]forge.Account{
		`"user":{"login":"gitea-actions","id":-2}`:                actions,
		`"user":{"login":"carol","id":4},"original_author":"bob"`: {Login: "bob (imported)"},
	} {
		payload := fmt.Sprintf(`{"action":"deleted","issue":{"number":1},"comment":{"id":9,%s},
			"repository":{"full_name":"acme/x"},"sender":{"login":"dave","id":5}}`, author)
		text := must(client.ParseWebhook(signed("issue_comment", payload, "s")))(t).Text
		equal(t, author, forge.Account{Login: text.Author, ID: text.AuthorID}, want)
	}
}
