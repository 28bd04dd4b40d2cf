// Package approval is `landbot approve`: it writes an owner's signed APPROVE line.
package approval

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"landbot/internal/cli/reponame"
	"landbot/internal/git/object"
	"landbot/internal/protocol"
	"landbot/internal/record"
	"landbot/internal/record/keys"
)

// Print signs the approval of an epic at a sha, both as the owner typed them, and prints its line.
// With forTests it also accepts what the tests check found.
func Print(out io.Writer, keyFile, repo, givenEpic, givenSHA string, forTests bool) error {
	if keyFile == "" {
		return errors.New("give --key FILE: one of owner_keys, or its .pub file if ssh-agent holds it")
	}
	if err := reponame.Check(repo); err != nil {
		return err
	}
	epic, ok := protocol.ParseEpicID(strings.TrimSpace(givenEpic))
	if !ok {
		return fmt.Errorf("%q is not an epic's id, such as wc-3", givenEpic)
	}
	sha, ok := object.ParseID(strings.TrimSpace(givenSHA))
	if !ok {
		return fmt.Errorf("%q is not a full sha of 40 or 64 digits; copy it from the READY line", givenSHA)
	}
	signer, err := keys.Load(keyFile)
	if err != nil {
		return err
	}
	sign := record.SignApproval
	if forTests {
		sign = record.SignTestsApproval
	}
	signature, err := sign(signer, repo, string(epic), sha)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "EPIC %s APPROVE %s SIG %s\n", epic, sha, signature)
	return nil
}
