package postgres_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"landbot/test/postgres"
	"landbot/test/testkit"
)

func TestARestartBreaksConnectionsAndKeepsTheData(t *testing.T) {
	server := postgres.Start(t)
	url := server.NewDatabase(t)
	before, err := pgx.Connect(t.Context(), url)
	testkit.Must(t, err)
	_, err = before.Exec(t.Context(), "CREATE TABLE kept (n INTEGER)")
	testkit.Must(t, err)

	server.Restart(t)

	if before.Ping(t.Context()) == nil {
		t.Error("a connection outlived the restart")
	}
	after, err := pgx.Connect(t.Context(), url)
	testkit.Must(t, err)
	_, err = after.Exec(t.Context(), "SELECT n FROM kept")
	testkit.Must(t, err)
}
